"""Finding rule files on the server's disk, and the paths that they have in their repository."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_app.common.repository import find_repository
from memory_app.common.rule_paths import is_rule_file
from memory_app.rule_files.scope import AGENT_FOLDERS

_SKIPPED = {".git", ".venv", "venv", "node_modules", "vendor", "third_party", "worktrees"}


def rule_files(paths: Sequence[Path], root: Path | None = None) -> dict[str, Path]:
    """By path in the repository. A file that is named is taken, whatever it is called."""
    paths = [_absolute(path) for path in paths]
    folders = [path if path.is_dir() else path.parent for path in paths]
    shared = _outside_agent_folders(Path(os.path.commonpath(folders)))
    if not any(map(Path.is_dir, paths)) and shared.is_relative_to(Path.cwd()):
        shared = Path.cwd()
    found: dict[Path, tuple[str, Path]] = {}
    for path, folder in zip(paths, folders, strict=True):
        repository = find_repository(folder)
        base = _absolute(root) if root else repository.root if repository else shared
        for file in _walk(path) if path.is_dir() else [path]:
            # Many a CLAUDE.md is a link to AGENTS.md, and the same rules.
            if file.resolve() not in found or not file.is_symlink():
                found[file.resolve()] = _name(file, base), file
    return dict(found.values())


def _absolute(path: Path) -> Path:
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _outside_agent_folders(folder: Path) -> Path:
    inner = (each for each in (folder, *folder.parents[:2]) if each.name in AGENT_FOLDERS)
    return next((each.parent for each in inner), folder)


def _name(file: Path, base: Path) -> str:
    if _is_auto_memory(file):
        return f"~/memory/{file.name}"
    if file.parent.name in AGENT_FOLDERS and file.parent.parent == Path.home():
        return f"~/{file.parent.name}/{file.name}"
    if not file.is_relative_to(base):
        raise ValueError(f"{file} is outside the repository's root, {base}.")
    return file.relative_to(base).as_posix()


def _is_auto_memory(file: Path) -> bool:
    """Claude Code's folder can be moved, and is then known by its index."""
    at_home = file.parent.match(".claude/projects/*/memory")
    indexed = (file.parent / "MEMORY.md").is_file() and not is_rule_file(file.name)
    return file.suffix == ".md" and (at_home or (indexed and not find_repository(file.parent)))


def _walk(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(set(inner) - _SKIPPED)
        for file in (Path(folder, name) for name in sorted(names)):
            wanted = is_rule_file(file.as_posix()) or _is_auto_memory(file)
            if wanted and file.is_file() and file.resolve().is_relative_to(top):
                yield file
