"""The text that a hook hands to the agent."""

LIMIT = 9000  # UTF-8 bytes: above this Claude Code shows a preview and Codex cuts the middle
_LEFT_OUT = "> {} more did not fit here; memory_search finds every note."


def fit(text: str, notices: str) -> str:
    """Both within the limit, by dropping whole notes from the end. Notices are told only once."""
    lines, left_out = text.split("\n"), 0
    while True:
        tail = [_LEFT_OUT.format(left_out)] if left_out else []
        whole = _join([*lines, *tail, "", notices])
        data = whole.encode(errors="replace")
        if len(data) <= LIMIT:
            return whole
        if not lines:
            return data[:LIMIT].rpartition(b"\n")[0].decode()
        left_out += lines.pop().startswith("- [n-")


def _join(lines: list[str]) -> str:
    """Headings with no note left under them are dropped."""
    kept = []
    has_notes = False
    for line in reversed("\n".join(lines).split("\n")):
        if not line.startswith("## "):
            has_notes = has_notes or line.startswith("- ")
            kept.append(line)
        elif has_notes:
            has_notes = False
            kept.append(line)
    return "\n".join(reversed(kept)).strip()
