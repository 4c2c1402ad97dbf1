"""Changing an agent's settings files so that `disconnect` can put them back exactly."""

import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from shutil import which
from typing import NamedTuple

from memory_app.client import home
from memory_app.client.agents import AGENTS, Agent
from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.install import agent_settings
from memory_app.common.protocol import SERVER_NAME

_BOM = "\ufeff"
_LINK = ".local/bin/memory"
# From our table's header up to the next table, or the comments that introduce it.
_TOML_TABLE = re.compile(
    rf"""(?m)(?:^\r?\n)?^\[mcp_servers\.["']?{SERVER_NAME}["']?(?:\.[^\]\n]+)?\].*\n?"""
    r"(?:(?:[ \t\r]*(?:#.*)?\n)*[ \t]*[^\[#\s].*\n?)*"
)


class Change(NamedTuple):
    path: Path
    before: str | None  # None: there is no such file
    after: str | None


def present_agents() -> list[Agent]:
    return [a for a in AGENTS.values() if a.folder.is_dir() or which(a.program)]


def plan_install(agent: Agent) -> list[Change]:
    return _plan(agent, _installed)


def plan_removal(agent: Agent) -> list[Change]:
    return _plan(agent, _removed)[::-1]  # a folder that we made must be empty when its turn comes


def install(change: Change) -> None:
    _keep_original(change.path, change.before)
    home.replace_file(change.path, (change.after or "").encode())


def remove(change: Change) -> None:
    if change.after is None:
        change.path.resolve().unlink()
    else:
        home.replace_file(change.path, change.after.encode())
    _forget_original(change.path)


def install_link() -> Path | None:
    """Make `memory` a command, unless that name is taken."""
    link = Path.home() / _LINK
    if link.exists() or link.is_symlink():
        return None
    _keep_original(link, None)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(agent_settings.zipapp_path())
    return link


def remove_link() -> None:
    link = Path.home() / _LINK
    if link.is_symlink() and link.readlink() == agent_settings.zipapp_path():
        link.unlink()
        _forget_original(link)


def _keep_original(path: Path, text: str | None) -> None:
    if not _record(path).exists():
        made = [str(folder) for folder in path.parents if not folder.exists()]
        home.save(_record(path), {"text": text, "folders": made})


def _forget_original(path: Path) -> None:
    for folder in home.load(_record(path)).get("folders", []):
        with suppress(OSError):  # something else is in there by now
            Path(folder).rmdir()
    _record(path).unlink(missing_ok=True)


def _plan(agent: Agent, rewrite: Callable[[Agent, Path, str | None], str | None]) -> list[Change]:
    paths = dict.fromkeys([agent.hooks_path, agent.mcp_path])
    changes = (plan_change(path, partial(rewrite, agent)) for path in paths)
    return [change for change in changes if change.after != change.before]


def plan_change(path: Path, rewrite: Callable[[Path, str | None], str | None]) -> Change:
    try:
        before = path.read_bytes().decode() if path.exists() else None
        return Change(path, before, rewrite(path, before))
    except (ValueError, OSError) as error:
        raise ClientError(f"{path} was left alone: {error}.") from None


def with_edited_json(edit: Callable[[Json], None], path: Path, text: str | None) -> str | None:
    """The file's text after the edit, laid out as it was."""
    settings = _parse(path, text)
    edit(settings)
    return text if settings == _parse(path, text) else _dump_like(text or "\n", settings)


def _installed(agent: Agent, path: Path, text: str | None) -> str | None:
    if path.suffix == ".toml":
        return _with_table(text or "", agent_settings.mcp_entry(agent))

    def add_ours(settings: Json) -> None:
        if path == agent.hooks_path:
            agent_settings.add_hooks(agent, settings)
            agent_settings.add_permission(agent, settings)
        if path == agent.mcp_path:
            agent_settings.add_mcp(agent, settings)

    return with_edited_json(add_ours, path, text)


def _removed(agent: Agent, path: Path, text: str | None) -> str | None:
    if text is None or "memory.pyz" not in text:
        return text
    original_text: str | None = home.load(_record(path)).get("text")
    original = _parse(path, original_text)
    if path.suffix == ".toml":
        after = _without_table(text)
    else:
        settings = _parse(path, text)
        if path == agent.hooks_path:
            agent_settings.remove_permission(settings, original)
            agent_settings.remove_hooks(settings, original)
        if path == agent.mcp_path:
            agent_settings.remove_mcp(settings, original)
        after = text if settings == _parse(path, text) else _dump_like(text, settings)
    if path.suffix == ".toml":  # comments count, and parsing would hide a new one
        unchanged = after.strip() == (original_text or "").strip()
    else:
        unchanged = _parse(path, after) == original
    return original_text if unchanged else after


def _record(path: Path) -> Path:
    """Where the file's text from before our first change is kept."""
    return home.file_for("originals", str(path))


def _parse(path: Path, text: str | None) -> Json:
    text = (text or "").removeprefix(_BOM)
    try:
        value = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}")
    except ValueError as error:
        raise ValueError(f"it is not plain {path.suffix[1:].upper()} ({error})") from None
    if not isinstance(value, dict):
        raise ValueError("it does not hold a JSON object")
    return value


def _dump_like(text: str, settings: Json) -> str:
    """JSON with the indentation, line ends and byte-order mark of `text`."""
    indent = re.search(r'\n([ \t]+)"', text)
    dumped = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    dumped = dumped.encode(errors="backslashreplace").decode()  # a lone surrogate stays escaped
    dumped = _BOM * text.startswith(_BOM) + dumped + "\n" * text.endswith("\n")
    return _line_ends_like(text, dumped)


def _line_ends_like(text: str, new: str) -> str:
    return new.replace("\n", "\r\n") if "\r\n" in text else new


def _toml_parts(text: str) -> tuple[object, Json]:
    """Our server's entry in Codex's settings, and everything else."""
    settings = _parse(Path("config.toml"), text)
    servers = settings.setdefault("mcp_servers", {})
    if not isinstance(servers, dict):
        raise ValueError("its mcp_servers is not a table")
    return servers.pop(SERVER_NAME, None), settings


def _with_table(text: str, entry: Json) -> str:
    present, others = _toml_parts(text)
    if agent_settings.merged_entry(present, entry) == present:
        return text
    rest = _without_table(text)
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in entry.items()]
    gap = "" if not rest else "\n" if rest.endswith("\n") else "\n\n"
    after = rest + _line_ends_like(text, f"{gap}[mcp_servers.{SERVER_NAME}]\n{''.join(lines)}")
    with suppress(ValueError):
        if _toml_parts(after) == (entry, others):
            return after
    raise ValueError("its mcp_servers is written inline, so no table can be added to it")


def _without_table(text: str) -> str:
    present, others = _toml_parts(text)
    if not agent_settings.is_ours(present):
        return text
    after = _TOML_TABLE.sub("", text)
    if _toml_parts(after) != (None, others):
        raise ValueError(f"its {SERVER_NAME} server has been rewritten; remove that by hand")
    return after
