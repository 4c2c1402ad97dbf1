from tests.pipeline.repository.conftest import check, checkout, sent, served

__all__ = ["check", "checkout", "sent", "served"]
