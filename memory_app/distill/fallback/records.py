"""With no model, an accepted decision record gives one card, in the record's own words."""

import re

from memory_app.common.decision_records import Record, read_record
from memory_app.distill.drafts import Chunk, Draft
from memory_app.distill.fallback import FallbackDistiller
from memory_app.distill.topics import suggest_topic
from memory_app.text.strings import one_line

_LONGEST = 600  # characters; a longer decision is cut, and must be reworded
_CHOSEN = re.compile(r"Chosen option:\s*(.+?),?\s+because\s+(.+)", re.IGNORECASE)  # MADR's wording


class RecordDistiller:
    name = FallbackDistiller.name  # so that a model may later read the record, and replace the card
    chunk_characters = 200_000  # a record is read whole

    def distill(self, chunk: Chunk) -> list[Draft]:
        if chunk.source != "docs":
            return []
        records = ((e.id, read_record(e.text)) for e in chunk.events if e.role == "human")
        return [_draft(event_id, record) for event_id, record in records if record.is_accepted]


def _draft(event_id: str, record: Record) -> Draft:
    decision, reason = one_line(record.decision), ""
    if chosen := _CHOSEN.match(decision):
        decision, reason = chosen[1], chosen[2][:_LONGEST]
    statement = f"{record.title}: {decision}" if record.title else decision
    return Draft(
        statement=statement[:_LONGEST],
        needs_wording=len(statement) > _LONGEST,
        reason=reason,
        kind="decision",
        topic=suggest_topic(record.title or decision, "decision"),
        quote=record.decision,
        event_id=event_id,
        score=0.7,
    )
