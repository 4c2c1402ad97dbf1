"""Copilot's chat in VS Code: `workspaceStorage/<hash>/chatSessions/<id>.json` or `.jsonl`.

The first is one document, as is what "Chat: Export Chat" saves. The second logs changes to it.
"""

import re
from collections.abc import Iterable
from functools import reduce
from itertools import groupby
from operator import getitem
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from memory_app.transcripts.prompts import typed_text
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import Record, mapping, objects, parse, string

_INITIAL, _SET, _PUSH, _DELETE = range(4)
_DENIED = (False, {"type": 0})
_CANCELLED = 2
_PROSE = (None, "markdownContent", "inlineReference")
_DRIVE = re.compile(r"^/(?=[A-Za-z]:/)")


def opens_log(record: object) -> bool:
    first = mapping(record)
    return first.get("kind") == _INITIAL and "requests" in mapping(first.get("v"))


def apply_change_log(changes: Iterable[object]) -> list[object]:
    """The document that a log of changes leaves, and None for each change that does not fit it."""
    root: Record = {}
    misfits: list[object] = []
    for change in changes:
        try:
            _apply(mapping(change), root)
        except (LookupError, TypeError, AttributeError):
            misfits.append(None)
    return [root.get("chat"), *misfits]


def _apply(change: Record, root: Record) -> None:
    keys: list[Any] = ["chat", *change.get("k", ())]
    holder, last = reduce(getitem, keys[:-1], root), keys[-1]
    if change["kind"] in (_INITIAL, _SET, _DELETE):
        holder[last] = change.get("v")
    elif change["kind"] == _PUSH:
        items = holder[last] = holder.get(last) or []
        del items[change.get("i", len(items)) :]
        items += change.get("v") or []


def workspace_folder(storage: Path) -> str:
    """The folder that was open, given its own folder under `workspaceStorage`; "" if unknown."""
    try:
        named = mapping(parse((storage / "workspace.json").read_text("utf-8-sig")))
        path = unquote(urlsplit(string(named.get("folder") or named.get("workspace"))).path)
    except (OSError, ValueError):
        return ""
    return path if "folder" in named or not path else str(PurePosixPath(path).parent)


class VSCode(Reader):
    agent = "vscode"

    @staticmethod
    def recognises(record: Record) -> bool:
        is_chat = not record.keys().isdisjoint(("responderUsername", "sessionId"))
        return is_chat and isinstance(record.get("requests"), list)

    def read(self, record: Record) -> None:
        if "requests" not in record:
            self._request(record)
            return
        self.begin(string(record.get("sessionId")))
        if self.path:
            self.locate(workspace_folder(self.path.absolute().parent.parent))
        for request in record["requests"]:
            self.feed(request)

    def _request(self, request: Record) -> None:
        message, at = request["message"], request.get("timestamp")
        text = typed_text(message if isinstance(message, str) else message["text"])
        self.heed(text)
        if request.get("shouldBeRemovedOnSend") or request.get("isHidden"):  # it was undone
            return
        if own := string(request.get("requestId")):
            self.anchor, self.position = own, 0
        # A button such as "Continue" sends a message of its own.
        if not (request.get("confirmation") or request.get("isSystemInitiated")):
            self.add("human", text, at=at)
        parts = objects(request.get("response"))
        for is_prose, run in groupby(parts, lambda part: part.get("kind") in _PROSE):
            if is_prose:
                # The editor draws an edit inside an empty pair of fences.
                words = "".join(map(_words, run))
                self.add("assistant", words if words.strip("`\n ") else "", at=at)
            else:
                for part in run:
                    self._action(part, at)
        if (
            request.get("isCanceled")
            or mapping(request.get("modelState")).get("value") == _CANCELLED
        ):
            self.add("tool", "", at=at, signal="interrupted")

    def _action(self, part: Record, at: object) -> None:
        if part["kind"] in ("textEditGroup", "notebookEditGroup"):
            self.add("tool", "", at=at, tool="edit", ok=True, paths=[_path(part.get("uri"))])
        elif part["kind"] == "toolInvocationSerialized":
            terminal = mapping(part.get("toolSpecificData"))
            line = mapping(terminal.get("commandLine"))
            code = mapping(terminal.get("terminalCommandState")).get("exitCode")
            denied = part.get("isConfirmed") in _DENIED
            failed = denied or code or mapping(part.get("resultDetails")).get("isError")
            self.add(
                "tool",
                string(mapping(terminal.get("terminalCommandOutput")).get("text")),
                at=at,
                tool=string(part.get("toolId")),
                command=string(
                    line.get("userEdited") or line.get("original") or terminal.get("command")
                ),
                ok=False if failed else (code == 0 or None),
                signal="rejected" if denied else "",
            )


def _words(part: Record) -> str:
    if reference := mapping(part.get("inlineReference")):
        name = part.get("name") or reference.get("name")
        return string(name) or PurePosixPath(_path(reference.get("uri") or reference)).name
    return string(part.get("value") or mapping(part.get("content")).get("value"))


def _path(uri: object) -> str:
    return _DRIVE.sub("", string(mapping(uri).get("path")))
