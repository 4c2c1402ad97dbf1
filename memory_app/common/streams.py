"""Standard input and output, the same under every locale."""

import io
import sys


def use_utf8() -> None:
    """Notes hold any character, and what reads them is usually an agent, a file or a pipe.

    A person at a terminal types in the locale's encoding, so that input is left as it is.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        sys.stdin.reconfigure(encoding="utf-8", errors="surrogateescape")
