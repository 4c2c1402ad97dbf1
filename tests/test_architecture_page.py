"""docs/architecture.md leads a newcomer by file names, so a move must not leave it behind."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def spelled_out(name):
    """`a/{b,c}.py` names two files."""
    before, choices, after = re.fullmatch(r"([^{]*)(?:\{(.*)\})?(.*)", name).groups("")
    return [before + choice + after for choice in choices.split(",")]


def test_every_file_and_folder_that_it_names_exists():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    quoted = re.findall(r"`([\w/{},]+(?:\.py|/))`", page)
    named = {name for each in quoted for name in spelled_out(each)}
    present = [
        path.as_posix() + "/" * path.is_dir()
        for top in ("memory_app", "review", "templates", "tests")
        for path in [ROOT / top, *(ROOT / top).rglob("*")]
    ]

    assert "client/hooks/cache.py" in named
    assert [name for name in named if not any(p.endswith(f"/{name}") for p in present)] == []
