"""The client as one file, for laptops that have only Python."""

import importlib.util
import io
import marshal
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

# Any Python must be able to run this far, and a hook must exit 0 even on one that is too old.
_MAIN = b"""\
import os
import sys

is_hook = sys.argv[1:2] == ["hook"]
if sys.version_info < (3, 11):
    sys.stderr.write("memory needs Python 3.11 or later; this is %d.%d.\\n" % sys.version_info[:2])
    sys.exit(0 if is_hook else 1)

from memory_app.client.main import main

status = main()
if is_hook:
    os._exit(status)  # all is written, and the agent should not wait while Python tidies up
sys.exit(status)
"""
_UNCHECKED_HASH = (1).to_bytes(4, "little")  # the .pyc flags of PEP 552


@cache
def build_zipapp(interpreter: str = "/usr/bin/env python3") -> bytes:
    """The same sources give the same bytes. Works from inside a zipapp too.

    Bytecode goes beside each source, since Python cannot cache any in a zip. Another version of
    Python ignores it, which is why `memory connect` builds its own copy.
    """
    package = files("memory_app")
    sources = {"__main__.py": _MAIN}
    sources["memory_app/__init__.py"] = (package / "__init__.py").read_bytes()
    for name in ("client", "common", "transcripts"):
        sources.update(_sources(package / name, f"memory_app/{name}"))
    output = io.BytesIO()
    output.write(f"#!{interpreter}\n".encode())
    with zipfile.ZipFile(output, "w") as archive:
        for name, source in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)
            archive.writestr(zipfile.ZipInfo(f"{name}c"), _bytecode(name, source))
    return output.getvalue()


def _sources(folder: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _sources(entry, f"{path}/{entry.name}")
        elif entry.name.endswith(".py"):
            yield f"{path}/{entry.name}", entry.read_bytes()


def _bytecode(name: str, source: bytes) -> bytes:
    header = importlib.util.MAGIC_NUMBER + _UNCHECKED_HASH + importlib.util.source_hash(source)
    return header + marshal.dumps(compile(source, name, "exec", dont_inherit=True))
