from tests.api.conftest import api, mcp
from tests.recall.conftest import pull, search, talk

__all__ = ["api", "mcp", "pull", "search", "talk"]
