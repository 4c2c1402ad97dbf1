from tests.api.conftest import api
from tests.pipeline.conftest import literal, say, upload

__all__ = ["api", "literal", "say", "upload"]
