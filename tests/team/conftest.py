from tests.teams.conftest import admin

__all__ = ["admin"]
