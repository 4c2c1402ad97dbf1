"""Talking to the developer."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from memory_app.client.errors import ClientError

T = TypeVar("T")
_BAR = 20  # characters


def ask(question: str, otherwise: str, read: Callable[[str], str] = input) -> str:
    """The answer, or an error saying `otherwise` when nobody is there to give one."""
    try:
        return read(question).strip()
    except EOFError:
        print()
        raise ClientError(otherwise) from None


def progress(items: Sequence[T], label: str) -> Iterator[T]:
    """Each item, with a bar on standard error. A log gets a line for each tenth of the way."""
    for done, item in enumerate(items, 1):
        yield item
        filled = _BAR * done // len(items)
        bar = f"{label} [{'#' * filled:<{_BAR}}] {done:,}/{len(items):,}"
        if sys.stderr.isatty():
            print(f"\r{bar}", end="\n" * (done == len(items)), file=sys.stderr, flush=True)
        elif 10 * done // len(items) > 10 * (done - 1) // len(items):
            print(bar, file=sys.stderr)
