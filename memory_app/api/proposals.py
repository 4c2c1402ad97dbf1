"""What a token proposes, whether by HTTP or by MCP."""

from django.core.exceptions import ValidationError

from memory_app.distill.addresses import without_internal_addresses
from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate, Kind, Note, Revision
from memory_app.pipeline.queue.folding import Submitted
from memory_app.pipeline.queue.proposing import submit
from memory_app.teams.models import Membership
from memory_app.text.strings import one_line

Operation = Candidate.Operation


def propose(
    member: Membership,
    edits: Edits,
    *,
    operation: str = Operation.ADD,
    note_id: str = "",
    quote: str = "",
    agent: str = "",
) -> Submitted:
    target = None
    if operation != Operation.ADD:
        target = _target(member, note_id, edits)
    elif note_id:
        raise ValidationError({"note": "Name an operation: update, supersede or retire."})
    elif edits.get("kind") == Kind.HANDOFF:
        edits, quote = _without_addresses(edits), _public(quote)
    return submit(
        member.project,
        member.user,
        edits,
        source=Candidate.Source.PROPOSED,
        operation=operation,
        target=target,
        quote=quote,
        agent=agent,
    )


def _target(member: Membership, note_id: str, edits: Edits) -> Revision:
    active = member.project.notes.filter(status=Note.Status.ACTIVE).select_related("revision")
    note = active.filter(public_id=note_id).first()
    if note is None:
        raise ValidationError(
            f"{member.project} has no active note {note_id!r} of its own. "
            "A shared note is changed in the project that it comes from."
        )
    if Kind.HANDOFF in (note.revision.kind, edits.get("kind")):
        raise ValidationError("Leave a new handoff, which replaces the last one on its branch.")
    if not one_line(edits.get("reason", "")):
        raise ValidationError({"reason": "Say why the note should change."})
    return note.revision


def _without_addresses(edits: Edits) -> Edits:
    link = edits.get("link", "")
    return edits | {
        "statement": _public(edits.get("statement", "")),
        "reason": _public(edits.get("reason", "")),
        "end_condition": _public(edits.get("end_condition", "")),
        "applies_when": list(map(_public, edits.get("applies_when", []))),
        "link": link if _public(link) == link else "",
        "handoff": {
            part: list(map(_public, items)) for part, items in edits.get("handoff", {}).items()
        },
    }


def _public(text: str) -> str:
    return without_internal_addresses(one_line(text))  # an invisible character would hide one
