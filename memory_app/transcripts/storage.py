"""Open a transcript on this machine, whether or not its agent has compressed it."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from memory_app.transcripts.events import NotATranscript

ZSTANDARD = b"\x28\xb5\x2f\xfd"
SQLITE = b"SQLite format 3\0"

_BUFFER = 128 * 1024


def starts_with(path: Path, signature: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(signature)) == signature


@contextmanager
def open_transcript(path: Path) -> Iterator[BinaryIO]:
    """The file's plain bytes, seekable."""
    with _unpacked(path) if starts_with(path, ZSTANDARD) else path.open("rb", _BUFFER) as file:
        yield file


@contextmanager
def _unpacked(path: Path) -> Iterator[BinaryIO]:
    damaged = NotATranscript(f"{path} is not a transcript: it is compressed, and damaged.")
    try:
        zstd = import_module(
            "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
        )
    except ImportError:  # the downloaded client has only the standard library
        zstd = None
    if zstd:
        try:
            with zstd.open(path) as file:
                yield file
        except (zstd.ZstdError, EOFError):
            raise damaged from None
    elif program := shutil.which("zstd"):
        with path.open("rb") as packed, TemporaryFile() as file:
            done = subprocess.run(
                [program, "-dc"], stdin=packed, stdout=file, stderr=subprocess.PIPE
            )
            if done.returncode:
                raise damaged
            file.seek(0)
            yield file
    else:
        raise NotATranscript(f"{path} is compressed. To read it, install `zstd` or Python 3.14.")
