"""The text of the memory file. A note is always one line, so its words cannot forge a heading."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC
from itertools import groupby

from memory_app.notes.models import Kind, Revision
from memory_app.notes.models.content import HANDOFF_PARTS
from memory_app.text.strings import estimate_tokens

PRECEDENCE = (
    "> Notes from earlier sessions, reviewed by this team. In a conflict, the repository's rule "
    "files and the rules here come first, then the user's current instructions, then these "
    "historical notes."
)
TOOLS = (
    "> The team-memory MCP server has memory_search, memory_fetch and memory_context for more, "
    "and memory_propose, memory_update, memory_retire, memory_handoff and memory_feedback."
)
HEADER = f"{PRECEDENCE}\n{TOOLS}"
FOLLOW_UP = "> Further reviewed notes for this work. Rule files, rules and the user come first."
# Receipts tell a start that empties the context from one that does not by this header.
RESUMED = "> Reviewed notes that this session lacks. Rule files, rules and the user come first."
RUNNING_LOW = (
    "This session's budget for notes is nearly used up, so few more will arrive. "
    "For each new task, memory_search finds them."
)
AFTER_FAILURE = "> Reviewed notes that may explain this failure."
AREAS_NAMED = 12
_MORE = "More notes arrive as the work calls for them, and memory_search finds them"
KIND_LABELS: dict[str, str] = {
    Kind.REJECTED: "Rejected approach: ",
    Kind.INCIDENT: "Incident: ",
    Kind.WORKAROUND: "Temporary: ",
}


def note_line(note_id: str, revision: Revision, *, shared_in: bool = False) -> str:
    parts = [f"- [{note_id}] {KIND_LABELS.get(revision.kind, '')}{_sentence(revision.statement)}"]
    if revision.reason:
        parts.append(f"Why: {_sentence(revision.reason)}")
    for part, label in HANDOFF_PARTS.items():
        if items := revision.handoff.get(part):
            parts.append(f"{label}: {_sentence('; '.join(items))}")
    if revision.link:
        parts.append(f"See {revision.link}")
    parts.append(f"({'; '.join(_qualifiers(revision, shared_in))})")
    return " ".join(parts)


def _qualifiers(revision: Revision, shared_in: bool) -> Iterable[str]:
    globs = [] if shared_in else revision.paths  # those are another repository's paths
    yield f"scope: {', '.join(f'`{glob}`' for glob in globs) or 'all'}"
    if revision.branch:
        yield f"branch {revision.branch}"
    if revision.developer_id:
        yield "this developer only"
    if revision.expires_at:
        yield f"until {revision.expires_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    if revision.end_condition:
        yield f"ends: {revision.end_condition}"
    if revision.unverified:
        yield "needs verification"


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", "。")) else f"{text}."


def section(revision: Revision) -> tuple[int, str]:
    """Where a note goes: rules first, then the handoff, then notes by area."""
    if revision.is_rule:
        return 0, "Rules"
    if revision.kind == Kind.HANDOFF:
        return 1, "Handoff"
    return 2, f"Notes: {revision.area}"


def memory_file(
    slug: str, lines: Iterable[tuple[tuple[int, str], str]], footer: str = "", header: str = HEADER
) -> str:
    """The file for these (section, line) pairs, which keep their order within a section."""
    blocks = [f"# Team memory: {slug}\n{header}".rstrip()]
    by_section = sorted(lines, key=lambda pair: pair[0])
    for (_, heading), pairs in groupby(by_section, key=lambda pair: pair[0]):
        blocks.append("\n".join([f"## {heading}", *(line for _, line in pairs)]))
    if footer:
        blocks.append(f"> {footer}")
    return "\n\n".join(blocks) + "\n"


def left_out_footer(count: int) -> str:
    notes = "1 more note was" if count == 1 else f"{count} more notes were"
    return f"{notes} left out; memory_search finds them."


def areas_footer(counts: Counter[str]) -> str:
    """The largest areas, with how many notes each holds."""
    largest = sorted(counts, key=lambda area: (-counts[area], area))
    named = [f"{area} ({counts[area]})" for area in largest[:AREAS_NAMED]]
    if others := len(largest) - len(named):
        named.append(f"{others} more")
    return f"{_MORE}. Areas: {', '.join(named)}." if named else ""


def is_areas_footer(footer: str) -> bool:
    return footer.startswith(_MORE)


def over_budget_footer(budget: int, left_out: int) -> str:
    said = (
        f"Rules and pinned notes are always sent, though they exceed the budget of {budget} tokens."
    )
    return f"{said} {left_out_footer(left_out)}" if left_out else said


def tokens_needed(slug: str, revisions: Iterable[Revision]) -> int:
    """The size of a file that holds just these notes and says that others were left out."""
    lines = [(section(revision), note_line("n-00000000", revision)) for revision in revisions]
    return estimate_tokens(memory_file(slug, lines, left_out_footer(100_000)))
