"""Talking to the developer."""

from collections.abc import Callable

from memory_app.client.errors import ClientError


def ask(question: str, otherwise: str, read: Callable[[str], str] = input) -> str:
    """The answer, or an error saying `otherwise` when nobody is there to give one."""
    try:
        return read(question).strip()
    except EOFError:
        print()
        raise ClientError(otherwise) from None


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
