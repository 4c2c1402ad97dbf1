"""What a person has decided lately: how much today, and what the undo key would take back."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.utils import timezone

from memory_app.notes.models import Decision, Note, Revision
from memory_app.teams.models import Project, User
from review.actions.undo_plan import can_undo

UNDO_WINDOW = timedelta(hours=1)
FRESH_FOR = timedelta(seconds=30)  # an older decision is shown with its time
MOST_READ = 200  # far more than a day's list holds


@dataclass(frozen=True)
class Confirmation:
    decision: Decision
    published: Revision | None  # what it put into memory, if anything
    is_fresh: bool


class RecentDecisions:
    """Those that still stand, in one project or in all of the user's."""

    def __init__(self, user: User, project: Project | None) -> None:
        self.user, self.project, self.now = user, project, timezone.now()
        self.midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)

    @cached_property
    def _newest_first(self) -> list[Decision]:
        if self.project:
            decisions = self.project.decisions.all()
        else:
            decisions = Decision.objects.filter(project__memberships__user=self.user)
        since = min(self.midnight, self.now - UNDO_WINDOW)
        standing = decisions.filter(actor=self.user, at__gte=since, undoes=None, undone_by=None)
        return list(standing.order_by("-id")[:MOST_READ])

    @property
    def cards_today(self) -> int:
        about_cards = (each for each in self._newest_first if each.candidate_id)
        return sum(
            d.at >= self.midnight and d.action != Decision.Action.SNOOZE for d in about_cards
        )

    @cached_property
    def to_undo(self) -> Confirmation | None:
        for decision in self._newest_first:
            if decision.at < self.now - UNDO_WINDOW:
                break
            changes = list(decision.note_changes.select_related("note", "revision"))
            if any(each.version != each.note.version for each in changes) and not can_undo(
                decision
            ):
                continue  # a colleague's later decision blocks its undo, so offer an earlier one
            # Not the entry that a decision leaves in a project that shares its note.
            if changes or decision.candidate_changes.exists() or decision.share_changes.exists():
                own = (decision.note_id, Note.Status.ACTIVE)
                published = next(
                    (c.revision for c in changes if (c.note_id, c.status) == own), None
                )
                return Confirmation(decision, published, self.now - decision.at < FRESH_FOR)
        return None
