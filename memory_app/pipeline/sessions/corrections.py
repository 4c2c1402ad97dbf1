"""Record each correction that memory already covered, and why the agent needed it."""

from collections.abc import Iterator, Sequence

from memory_app.capture.models import Session
from memory_app.distill.llm.distiller import LLMDistiller
from memory_app.notes.candidates import rule_file_left_to
from memory_app.notes.models import Delivery, Evidence, Note, Publication, Revision
from memory_app.pipeline.models import RepeatedCorrection
from memory_app.pipeline.queue.drafts import Prepared
from memory_app.pipeline.queue.folding import Placement, Submitted
from memory_app.pipeline.queue.quotes import said_by_a_person
from memory_app.recall.catalogue import version_at

Cause = RepeatedCorrection.Cause

# Files that only some agents load. AGENTS.md is not among them: the others can be told to.
_READERS = {
    "claude": {"claude-code", "copilot"},
    "gemini": {"gemini", "copilot"},
    "cursor": {"cursor"},
    "instructions.md": {"copilot"},
}


def record_repeats(
    session: Session, batch: Sequence[Prepared], stored: Sequence[Submitted | None]
) -> None:
    # A session that is read again was counted the first time, and past figures must not change.
    if session.is_read_again or session.source:
        return
    repeats = [
        repeat
        for prepared, submitted in zip(batch, stored, strict=True)
        if said_by_a_person(prepared.evidence[0])
        for repeat in _repeats(session, prepared, submitted)
    ]
    RepeatedCorrection.objects.bulk_create(repeats, ignore_conflicts=True)


def _repeats(
    session: Session, prepared: Prepared, submitted: Submitted | None
) -> Iterator[RepeatedCorrection]:
    said = prepared.evidence[0]
    fact = {"project": session.project, "event": said.event, "at": said.at}
    if note := _repeated_note(prepared, submitted):
        # There is none if this project did not have the note when the words were said.
        published = Publication.objects.filter(project=session.project, note=note)
        if then := published.at(version_at(session.project, said.at)).first():
            cause = _cause(session, note, then.revision, said)
            yield RepeatedCorrection(**fact, revision=then.revision, cause=cause)
    elif submitted and not session.backfill:  # an old session may predate the rule file's line
        card = submitted.candidate
        if file := rule_file_left_to(card):
            cause = Cause.IGNORED if _loads(session.agent, file) else Cause.NOT_LOADED
            yield RepeatedCorrection(**fact, card=card, rule_file=file, cause=cause)


def _repeated_note(prepared: Prepared, submitted: Submitted | None) -> Note | None:
    """As the model judged. Without one, only a note's own words are known for a repeat."""
    draft, card = prepared.draft, prepared.card
    same_words = (
        submitted.note if submitted and submitted.outcome == Placement.REPEATS_NOTE else None
    )
    if card.distiller != LLMDistiller.name:
        return same_words
    if not draft.repeated_correction:
        return None
    judged = [each.known.id for each in draft.relations if each.label == "repeats"]
    return Note.objects.filter(public_id__in=judged).order_by("pk").first() or same_words


def _cause(session: Session, note: Note, then: Revision, said: Evidence) -> Cause:
    own = session.project.receipts.filter(user=session.user_id, session=session.external_id)
    receipts = list(own.filter(at__lte=said.at))
    if any(note.public_id in receipt.served for receipt in receipts):
        return Cause.IGNORED
    if not receipts:
        return Cause.NOT_CONNECTED
    if then.expires_at and then.expires_at <= said.at:
        return Cause.EXPIRED
    if then.branch not in ("", *(receipt.branch for receipt in receipts)):
        return Cause.OTHER_BRANCH
    if then.developer_id not in (None, session.user_id):
        return Cause.OTHER_DEVELOPER
    if then.delivery == Delivery.SEARCH:
        return Cause.SEARCH_ONLY
    if note.created_at > min(receipt.at for receipt in receipts):
        return Cause.TOO_NEW
    if then.paths and not any(note.public_id in receipt.cut for receipt in receipts):
        return Cause.OTHER_PATHS
    return Cause.NOT_CHOSEN


def _loads(agent: str, file: str) -> bool:
    name = "/".join(part for part in file.lower().split("/") if "." in part)
    return all(agent in agents for mark, agents in _READERS.items() if mark in name)
