from tests.grooming.conftest import gathered, refer, rivals
from tests.pipeline.conftest import literal, say, upload

__all__ = ["gathered", "literal", "refer", "rivals", "say", "upload"]
