"""Failures whose message is meant for the developer."""


class ClientError(Exception):
    """Names the cause, and what to do about it."""


class Unreachable(ClientError):
    """The server is down, slow, or is not ours. Trying again later may work."""


class ServerRefused(ClientError):
    """The server understood the request and said no."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    @property
    def no_access(self) -> bool:
        return self.status in (401, 403, 404)
