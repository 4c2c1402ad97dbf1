"""What reading a decision record does to the notes of the records that it supersedes."""

from dataclasses import replace

from memory_app.distill.drafts import Draft
from memory_app.pipeline.repository.decision_records import end_record, notes_from
from memory_app.pipeline.sessions.reading import Stretch


def as_successors(stretch: Stretch, drafts: list[Draft]) -> list[Draft]:
    """A record's first new lesson supersedes the old record's first note that no draft names."""
    drafts = list(drafts)
    for event_id, _, replaced in _replacements(stretch):
        named = {relation.known.id for draft in drafts for relation in draft.relations}
        note = notes_from(stretch.session.project, replaced).exclude(public_id__in=named).first()
        new = [d for d in drafts if d.event_id == event_id and d.operation == "add"]
        if note and new:
            change = replace(new[0], operation="supersede", target_id=note.public_id)
            drafts[drafts.index(new[0])] = change
    return drafts


def end_superseded_records(stretch: Stretch) -> None:
    """Propose to retire their remaining notes. After a crash, `memory learn docs` does it."""
    session = stretch.session
    for _, path, replaced in _replacements(stretch):
        for old in replaced:
            end_record(session.project, session.user, old, "superseded", path)


def _replacements(stretch: Stretch) -> list[tuple[str, str, list[str]]]:
    bylines = ((event.external_id, event.byline or {}) for event in stretch.events)
    return [(event, by["link"], by["replaces"]) for event, by in bylines if by.get("replaces")]
