"""How large memory is: the tokens that a session would need in order to be given all of it."""

from collections.abc import Iterable
from datetime import datetime

from django.utils import timezone

from memory_app.notes.models import Delivery, Kind, Publication, Revision
from memory_app.notes.models.log import PublicationQuerySet
from memory_app.notes.models.notes import not_expired
from memory_app.recall.lines import memory_file, note_line, section
from memory_app.teams.models import Project
from memory_app.text.strings import estimate_tokens

Line = tuple[tuple[int, str], str]


def for_everyone(project: Project, at: datetime) -> PublicationQuerySet:
    """What any developer on the default branch may be sent, unless it had expired by then."""
    rows = Publication.objects.filter(
        not_expired(at),
        project=project,
        revision__developer=None,
        revision__branch__in=["", project.default_branch],
    )
    return rows.exclude(revision__delivery=Delivery.SEARCH).exclude(revision__kind=Kind.HANDOFF)


def memory_size(project: Project) -> int:
    rows = for_everyone(project, timezone.now()).live()
    revisions = Revision.objects.filter(pk__in=rows.values("revision"))
    return size_of(project, map(line_of, revisions))


def line_of(revision: Revision) -> Line:
    return section(revision), note_line("n-00000000", revision)


def size_of(project: Project, lines: Iterable[Line]) -> int:
    return estimate_tokens(memory_file(project.slug, lines))


def tokens_of(revision: Revision) -> int:
    return estimate_tokens(line_of(revision)[1])
