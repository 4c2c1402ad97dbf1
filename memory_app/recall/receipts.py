"""What each session was given: writing it down, and answering questions from it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Min, Q, QuerySet

from memory_app.capture.models import Event, Session
from memory_app.notes.models import Note, Publication
from memory_app.recall.fitting import File, file_text
from memory_app.recall.items import Item, load_words, read_items
from memory_app.recall.models import Moment, Receipt, ServedOnce
from memory_app.recall.queries import batches, fetch
from memory_app.teams.models import Membership, Project, User


@dataclass(frozen=True)
class Caller:
    """The session behind a request, as far as it says."""

    agent: str = ""
    session: str = ""
    branch: str = ""


def record(member: Membership, caller: Caller, moment: str, version: int, file: File) -> None:
    Receipt.objects.create(
        project_id=member.project_id,
        user_id=member.user_id,
        agent=caller.agent,
        session=caller.session,
        branch=caller.branch,
        moment=moment,
        version=version,
        served=" ".join([scored.item.name for scored in file.notes]),
        cut=" ".join([scored.item.name for scored in file.cut]),
        left_out=file.left_out,
        header=file.header,
        footer=file.footer,
    )


def sent_in_context(member: Membership, session: str) -> set[str]:
    """The ids of the notes that a session has had since its context was last started."""
    sent: set[str] = set()
    for moment, served in fetch(
        "SELECT moment, served FROM recall_receipt"
        " WHERE project_id = %s AND user_id = %s AND session = %s ORDER BY id + 0 DESC",
        [member.project_id, member.user_id, session],
    ):
        sent.update(name.partition(".")[0] for name in served.split())
        if moment == Moment.START:
            break
    return sent


@dataclass(frozen=True)
class Replay:
    text: str
    served: list[Item]
    cut: list[Item]


def replay(receipt: Receipt) -> Replay:
    served, cut = _items(receipt, receipt.served), _items(receipt, receipt.cut)
    if receipt.moment == Moment.SEARCH:
        return Replay("".join(f"{item.line}\n" for item in served), served, cut)
    text = file_text(receipt.project.slug, served, receipt.footer, receipt.header)
    return Replay(text, served, cut)


def _items(receipt: Receipt, names: str) -> list[Item]:
    ids = [name.partition(".")[0] for name in names.split()]
    rows = Publication.objects.filter(project=receipt.project, note__public_id__in=ids)
    by_name = {item.name: item for item in read_items(receipt.project, rows)}
    items = [by_name[name] for name in names.split() if name in by_name]
    load_words(items)
    return items


def receipts_of(session: Session) -> QuerySet[Receipt]:
    """Oldest first."""
    receipts = Receipt.objects.filter(project=session.project_id, user=session.user_id)
    return receipts.filter(session=session.external_id).order_by("at", "pk")


def ever_served(project: Project) -> set[str]:
    """The ids of the project's notes that have reached an agent, here or where they are shared."""
    pruned = ServedOnce.objects.filter(note__project=project)
    ids = set(pruned.values_list("note__public_id", flat=True))
    sharing = Publication.objects.filter(note__project=project).values("project").distinct()
    receipts = Receipt.objects.filter(project__in=sharing)
    for served in receipts.values_list("served", flat=True).iterator():
        ids.update(name.partition(".")[0] for name in served.split())
    return ids


@dataclass
class Exposure:
    """One session that was given a note. A developer's unnamed sessions count as one."""

    user: User
    agent: str
    first: Receipt
    times: int = 0
    branches: set[str] = field(default_factory=set)
    session: Session | None = None  # once it has been uploaded
    files: list[str] = field(default_factory=list)  # edited since it had the note


def exposure(project: Project, note: Note, limit: int | None = None) -> list[Exposure]:
    """The project's sessions that were given the note, newest first."""
    receipts = project.receipts.filter(served__contains=note.public_id)
    # A rule is in nearly every receipt, so the database picks the sessions to list.
    firsts = receipts.values("user", "session").annotate(since=Min("at"), first=Min("pk"))
    newest = list(firsts.order_by("-since", "-first").values_list("user", "session")[:limit])
    return [exposed for keys in batches(newest) for exposed in _exposures(project, receipts, keys)]


def _exposures(
    project: Project, receipts: QuerySet[Receipt], keys: Sequence[tuple[int, str]]
) -> list[Exposure]:
    users, ids = {user for user, _ in keys}, {id for _, id in keys}
    theirs = receipts.filter(user__in=users, session__in=ids).defer("served", "cut")
    found: dict[tuple[int, str], Exposure] = {}
    for receipt in theirs.prefetch_related("user").order_by("at", "pk"):
        key = receipt.user_id, receipt.session
        exposed = found.setdefault(key, Exposure(receipt.user, receipt.agent, receipt))
        exposed.times += 1
        exposed.branches |= {receipt.branch} - {""}
    for session in project.sessions.filter(user__in=users, external_id__in=ids, deleted=False):
        if session_exposure := found.get((session.user_id, session.external_id)):
            session_exposure.session = session
            session_exposure.branches |= {session.branch} - {""}
    exposures = [found[key] for key in keys if key in found]  # one may just have been pruned
    _add_files(exposures)
    return exposures


def _add_files(exposures: list[Exposure]) -> None:
    by_session = {exposed.session.pk: exposed for exposed in exposures if exposed.session}
    edits = Event.objects.filter(~Q(paths=[]), session__in=by_session)
    files = defaultdict(set)
    for session_pk, at, paths in edits.values_list("session", "at", "paths"):
        if at is None or at >= by_session[session_pk].first.at:
            files[session_pk].update(paths)
    for session_pk, paths in files.items():
        by_session[session_pk].files = sorted(paths)
