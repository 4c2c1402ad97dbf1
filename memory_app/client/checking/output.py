"""A note that the repository breaks, for a terminal or for GitHub Actions."""

from memory_app.client.home import Json
from memory_app.common.guards import GUARD_LISTS, Breach
from memory_app.common.missing import Missing


def plain_lines(note: Json, missing: list[Missing]) -> str:
    lines = [f"{note['id']}: {note['statement']}"]
    lines += [f"  {text}" for text in dict.fromkeys(gone.sentence for gone in missing)]
    return "\n".join(map(printable, [*lines, f"  {note['url']}"]))


def annotation(note: Json, gone: Missing) -> str:
    title = f"This breaks note {note['id']}"
    message = f"{gone.sentence} The note says: {note['statement']} {note['url']}"
    return f"::warning file={_property(gone.place)},title={_property(title)}::{_data(message)}"


def breach_lines(note: Json, breach: Breach, line: int) -> str:
    """Both for a terminal and as an annotation."""
    title = f"This breaks the guard of note {note['id']}"
    message = f"{GUARD_LISTS[breach.kind]} `{breach.pattern}`. The note says: {note['statement']}"
    place = f"file={_property(breach.subject)},line={line}"
    plain = printable(f"{note['id']}: {breach.subject}:{line}: {message}")
    return f"{plain}\n::error {place},title={_property(title)}::{_data(message)}"


def printable(text: str) -> str:
    """It can neither drive a terminal nor pass for a CI command, which "##[" starts anywhere."""
    return "".join(c if c.isprintable() else " " for c in text).replace("##[", "## [")


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
