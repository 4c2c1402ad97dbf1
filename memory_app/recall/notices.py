"""What an agent is told beside its notes: that one was withdrawn, or that a handoff waits."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import timezone

from memory_app.notes.models import Candidate, Decision, Kind, Publication
from memory_app.plain_sql import fetch
from memory_app.public_urls import public_url
from memory_app.recall.catalogue import Catalogue
from memory_app.recall.models import Receipt, Told
from memory_app.recall.receipts import Caller, unwritten
from memory_app.side_writes import write_soon
from memory_app.teams.models import Membership

TOLD_WITHIN = timedelta(days=30)
MOST_AT_ONCE = 5  # the rest follow at the next prompt
QUOTED = 200
# A pull that began before the decision may write its receipt just after it.
SETTLED_AFTER = timedelta(seconds=10)


@dataclass
class Withdrawal:
    note_pk: int
    note_id: str
    statement: str
    version: int
    at: datetime
    exposed: dict[int, set[str]] = field(default_factory=dict)  # sessions, by developer
    told: set[tuple[int, str | None]] = field(default_factory=set)  # None: in any session


class Withdrawals:
    """The notes that were lately taken out as wrong, read again only when something leaves."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._read_at: int | None = None
        self._known: dict[tuple[int, int], Withdrawal] = {}

    def current(self) -> list[Withdrawal]:
        catalogue, since = self._catalogue, timezone.now() - TOLD_WITHIN
        if self._read_at != (removal := catalogue.last_removal):
            self._known = {key: self._known.get(key, new) for key, new in self._read(since).items()}
            self._read_at = removal
        known = self._known.values()
        return [each for each in known if each.note_pk not in catalogue.items and each.at > since]

    def _read(self, since: datetime) -> dict[tuple[int, int], Withdrawal]:
        project = self._catalogue.project
        wrong = Decision.objects.filter(project=project, wrong=True, at__gt=since)
        times = {(note, v): at for note, v, at in wrong.values_list("note", "version", "at")}
        if not times:
            return {}
        rows = Publication.objects.filter(project=project)
        later = rows.filter(note=OuterRef("note"), pk__gt=OuterRef("pk"))
        last = rows.filter(~Exists(later), note__in={note for note, _ in times}).order_by("pk")
        columns = last.values_list("note", "note__public_id", "revision__statement", "to_version")
        return {
            (note, version): Withdrawal(note, note_id, statement, version, times[note, version])
            for note, note_id, statement, version in columns
            if version and (note, version) in times
        }


def notices_for(
    catalogue: Catalogue,
    member: Membership,
    caller: Caller,
    *,
    at_start: bool,
    retell: bool = False,
) -> str:
    """A withdrawal is in the answer only once, so ask only on behalf of a session."""
    if not caller.session:
        return ""
    said: list[str] = []
    for withdrawal in catalogue.part(Withdrawals).current():
        if len(said) < MOST_AT_ONCE and _mark_as_told(withdrawal, member, caller.session):
            said.append(_withdrawn(withdrawal))
    if retell:
        told = _told(catalogue, member, caller.session)
        said = list(dict.fromkeys([*said, *map(_withdrawn, told)]))[:MOST_AT_ONCE]
    if at_start:
        said += _waiting_handoff(member, caller.branch)
    # Readers strip text under this title, so a notice never comes back as evidence.
    return "\n> ".join([f"# Team memory: {member.project.slug}", *said]) + "\n" if said else ""


def _mark_as_told(withdrawal: Withdrawal, member: Membership, session: str) -> bool:
    """Whether to tell this session now.

    Each session that had the note is told once. If none of them goes on, the developer's next is.
    """
    user = member.user_id
    sessions = _exposed_sessions(withdrawal, member)
    audience = (user, session if session in sessions else None)
    if not sessions or audience in withdrawal.told:
        return False
    told = Told.objects.filter(
        project=member.project_id, note=withdrawal.note_pk, version=withdrawal.version, user=user
    )
    claimed = not (told.filter(session=session) if session in sessions else told).exists()
    if claimed:
        row = Told(
            project_id=member.project_id,
            note_id=withdrawal.note_pk,
            version=withdrawal.version,
            user_id=user,
            session=session,
        )
        write_soon(lambda: Told.objects.bulk_create([row], ignore_conflicts=True))
    withdrawal.told |= {audience, (user, None)}
    return claimed


def _told(catalogue: Catalogue, member: Membership, session: str) -> list[Withdrawal]:
    """Those already sent to this session, latest first, to send again if the hook timed out."""
    current = {(each.note_pk, each.version): each for each in catalogue.part(Withdrawals).current()}
    told = Told.objects.filter(project=member.project_id, user=member.user_id, session=session)
    keys = told.order_by("-pk").values_list("note", "version") if current else ()
    return [current[key] for key in keys if key in current]


def _exposed_sessions(withdrawal: Withdrawal, member: Membership) -> set[str]:
    sessions = withdrawal.exposed.get(member.user_id)
    if sessions is None:
        sessions = {r.session for r in unwritten(member) if withdrawal.note_id in r.served}
        receipts = Receipt.objects.filter(project=member.project_id, user=member.user_id)
        holding = receipts.filter(served__contains=withdrawal.note_id)
        sessions.update(holding.values_list("session", flat=True))
        if timezone.now() - withdrawal.at > SETTLED_AFTER:
            withdrawal.exposed[member.user_id] = sessions
    return sessions


def _withdrawn(withdrawal: Withdrawal) -> str:
    # The reason stays out: a developer's reason for suspending is text that nobody has reviewed.
    statement = withdrawal.statement
    quoted = statement if len(statement) <= QUOTED else f"{statement[:QUOTED]}…"
    return (
        f'Note {withdrawal.note_id} was withdrawn as wrong. It said: "{quoted}" '
        "Do not follow it, and tell the user if earlier work relied on it."
    )


def _waiting_handoff(member: Membership, branch: str) -> list[str]:
    waiting = fetch(
        "SELECT public_id FROM notes_candidate WHERE project_id = %s AND status = %s"
        " AND kind = %s AND target_id IS NULL AND author_id = %s AND branch IN ('', %s)"
        " ORDER BY id + 0 DESC LIMIT 1",
        [
            member.project_id,
            Candidate.Status.PENDING.value,
            Kind.HANDOFF.value,
            member.user_id,
            branch,
        ],
    )
    if not waiting:
        return []
    url = public_url(reverse("candidate", args=[member.project.slug, *waiting[0]]))
    return [f"A handoff from an earlier session is served once this user approves it: {url}"]
