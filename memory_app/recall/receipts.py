"""What each session was given: writing it down, and answering questions from it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from django.db import connection
from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from memory_app.batches import batches
from memory_app.capture.models import Event, Session
from memory_app.notes.models import Note, Publication
from memory_app.plain_sql import execute, fetch
from memory_app.recall.fitting import File, file_text
from memory_app.recall.items import Item, load_words, read_items
from memory_app.recall.lines import RESUMED
from memory_app.recall.models import Moment, Reason, Receipt, ServedOnce
from memory_app.recall.selection import Selector
from memory_app.side_writes import waiting_writes, write_soon
from memory_app.teams.models import Membership, Project, User

MOST_SCOPES = 50  # paths that match more rule so little out that a receipt does not list them


@dataclass(frozen=True)
class Caller:
    """The session behind a request, as far as it says."""

    agent: str = ""
    session: str = ""
    branch: str = ""
    sub_agent: str = ""
    request: str = ""


@dataclass
class NewReceipt:
    """A receipt's columns. Saving a model would cost a pull as much as choosing its notes."""

    project_id: int
    user_id: int
    agent: str
    session: str
    branch: str
    sub_agent: str
    request: str
    moment: str
    at: object
    version: int
    served: str
    reasons: str
    globs: str | None
    cut: str
    left_out: int
    header: str
    footer: str

    def __call__(self) -> None:
        execute(_INSERT, list(vars(self).values()))


_INSERT = (
    f"INSERT INTO recall_receipt ({', '.join(NewReceipt.__annotations__)})"
    f" VALUES ({', '.join(['%s'] * len(NewReceipt.__annotations__))})"
)


def record(member: Membership, caller: Caller, moment: str, file: File, selector: Selector) -> None:
    scopes = selector.scopes
    listed = scopes is not None and len(scopes) <= MOST_SCOPES
    receipt = NewReceipt(
        project_id=member.project_id,
        user_id=member.user_id,
        **vars(caller),
        moment=str(moment),
        at=connection.ops.adapt_datetimefield_value(timezone.now()),
        version=selector.catalogue.version,
        served=" ".join([scored.item.name for scored in file.notes]),
        reasons=" ".join([scored.reason for scored in file.notes]),
        globs=json.dumps(sorted(set(chain(*scopes or ())))) if listed else None,
        cut=" ".join([scored.item.name for scored in file.cut]),
        left_out=file.left_out,
        header=file.header,
        footer=file.footer,
    )
    write_soon(receipt)


def take_back(member: Membership, session: str, requests: Sequence[str]) -> None:
    """A hook gave up on these requests, so their notes never reached the model."""
    if requests:
        own = Receipt.objects.filter(project=member.project_id, user=member.user_id)
        write_soon(own.filter(session=session, request__in=requests).delete)


def unwritten(member: Membership) -> list[NewReceipt]:
    """The member's receipts that this process has yet to write, oldest first."""
    waiting = (write for write in waiting_writes() if isinstance(write, NewReceipt))
    return [r for r in waiting if (r.project_id, r.user_id) == (member.project_id, member.user_id)]


def sent_in_context(member: Membership, caller: Caller) -> frozenset[str]:
    """The revisions that a session has had since its context was last started."""
    context = caller.session, caller.sub_agent
    waiting = [
        (r.moment, r.header, r.served)
        for r in unwritten(member)
        if (r.session, r.sub_agent) == context
    ]
    written = fetch(
        "SELECT moment, header, served FROM recall_receipt WHERE project_id = %s AND user_id = %s"
        " AND session = %s AND sub_agent = %s ORDER BY id + 0 DESC",
        [member.project_id, member.user_id, *context],
    )
    return _since_start([*reversed(waiting), *written])


def sent_before(receipt: Receipt) -> frozenset[str]:
    """The revisions that the receipt's context held when it asked."""
    if _empties_context(receipt.moment, receipt.header) or not receipt.session:
        return frozenset()
    earlier = same_session(receipt).filter(sub_agent=receipt.sub_agent, pk__lt=receipt.pk)
    return _since_start(earlier.order_by("-pk").values_list("moment", "header", "served"))


def same_session(receipt: Receipt) -> QuerySet[Receipt]:
    own = Receipt.objects.filter(project=receipt.project_id, user=receipt.user_id)
    return own.filter(session=receipt.session) if receipt.session else own.filter(pk=receipt.pk)


def _empties_context(moment: str, header: str) -> bool:
    return moment == Moment.START and header != RESUMED


def _since_start(newest_first: Iterable[tuple[str, str, str]]) -> frozenset[str]:
    sent: set[str] = set()
    for moment, header, served in newest_first:
        sent.update(served.split())
        if _empties_context(moment, header):
            break
    return frozenset(sent)


@dataclass(frozen=True)
class Replay:
    text: str
    served: list[Item]
    reasons: dict[str, str]  # by revision; empty on receipts from before reasons were kept


def replay(receipt: Receipt) -> Replay:
    served = _items(receipt, receipt.served)
    labels = (Reason(reason).label for reason in receipt.reasons.split())
    reasons = dict(zip(receipt.served.split(), labels, strict=False))
    if receipt.moment == Moment.SEARCH or not (served or receipt.moment == Moment.START):
        return Replay("".join(f"{item.line}\n" for item in served), served, reasons)
    text = file_text(receipt.project.slug, served, receipt.footer, receipt.header)
    return Replay(text, served, reasons)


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
