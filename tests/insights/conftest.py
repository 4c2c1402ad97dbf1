from tests.grooming.conftest import gathered, refer, rivals
from tests.pipeline.conftest import literal, model, say, upload

__all__ = ["gathered", "literal", "model", "refer", "rivals", "say", "upload"]
