"""The ways in which a decision is refused. Each message is written for the reviewer."""

from collections.abc import Sequence

from django.contrib.humanize.templatetags.humanize import naturaltime

from memory_app.notes.models import Candidate, Note, Revision
from memory_app.recall.neighbours import Neighbour


class Refused(Exception):
    """Nothing was changed."""


class Unchanged(Refused):
    def __init__(self) -> None:
        super().__init__("Nothing changed, so there is no new version.")


class Stale(Refused):
    """The item is no longer what the reviewer saw."""

    def __init__(self, item: Candidate | Note) -> None:
        what = "this card" if isinstance(item, Candidate) else f"note {item.public_id}"
        change = item.changes.select_related("decision__actor").filter(version=item.version).last()
        if change:
            decision = change.decision
            when = naturaltime(decision.at).replace("now", "just now")
            super().__init__(f"{decision} {what} {when}, so yours was not saved.")
        else:
            super().__init__(f"Since you opened it, {what} has changed, so yours was not saved.")


class TopicTaken(Refused):
    def __init__(self, holder: Note) -> None:
        super().__init__(
            f"Note {holder} already holds the topic {holder.topic} in this scope: "
            f"“{holder.revision}” Merge into it, supersede it, or choose a narrower topic."
        )


class Contradicts(Refused):
    def __init__(self, neighbours: Sequence[Neighbour]) -> None:
        self.neighbours = neighbours
        first = neighbours[0]
        super().__init__(
            f"This contradicts {first.note or first.reference}: “{first.statement}” Supersede "
            "that, reject this, narrow the scope, or say why both hold."
        )


class HighRisk(Refused):
    def __init__(self, area: str) -> None:
        self.area = area
        super().__init__(
            f"This permits or loosens something in {area}, so it can only be published as a rule. "
            "A lead confirms that, or overrules the flag, and gives a reason."
        )


class OverBudget(Refused):
    def __init__(self, needed: int, budget: int, to_demote: Sequence[Revision]) -> None:
        self.to_demote = to_demote
        super().__init__(
            f"Rules and pinned notes would need {needed:,} tokens, and the budget is {budget:,}. "
            "Demote or unpin one first, shorten this one, or raise the budget."
        )
