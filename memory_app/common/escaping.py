"""Keeping a note's text inert inside a rule file."""

import re

_PIECE = re.compile(
    r"(?P<code>(?<![`\\])(`+)(?!`).+?(?<!`)\2(?!`))"
    r"|(?P<stray>`+)"
    r"|(?P<mention>(?<![^\W_])\\*@[^\s`]+)"
)


def harmless(line: str) -> str:
    """A line that can neither close the block, nor hide text in a comment, nor import a file."""
    line = line.replace("<!--", "&lt;!--")
    return _PIECE.sub(_defuse, line)


def _defuse(piece: re.Match[str]) -> str:
    if piece["code"]:
        return piece[0]
    if piece["stray"]:  # it could pair with one of ours and leave a mention outside
        return "'" * len(piece[0])
    # Backticks that touch would merge into a longer fence.
    before = " " * piece.string.endswith("`", 0, piece.start())
    after = " " * piece.string.startswith("`", piece.end())
    return f"{before}`{piece[0]}`{after}"
