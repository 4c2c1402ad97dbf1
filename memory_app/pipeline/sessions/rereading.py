"""Having a model read the sessions that only the fallback has read."""

from django.db.models import Exists, F, OuterRef, QuerySet

from memory_app.capture.models import Event, Session
from memory_app.pipeline.choosing import CurrentModel
from memory_app.pipeline.sessions import leases


def readable_by(model: CurrentModel) -> QuerySet[Session]:
    """Sessions that were distilled without a model, and whose transcripts are still kept."""
    sessions = Session.objects.filter(
        Exists(Event.objects.filter(session=OuterRef("pk"), erased=False)),
        read_without_model=True,
        deleted=False,
        distilled_count=F("event_count"),
    )
    return sessions.filter(user=model.only_for, source="") if model.only_for else sessions


def start(model: CurrentModel) -> int:
    """Returns how many sessions wait to be read again."""
    count = readable_by(model).update(
        reread_until=F("event_count"), distilled_count=0, read_without_model=False
    )
    leases.wake_distiller()
    return count


def waiting() -> QuerySet[Session]:
    return Session.objects.filter(leases.READ_AGAIN)


def stop() -> None:
    """Those that were not read to the end are offered again later."""
    waiting().update(distilled_count=F("event_count"), read_without_model=True, **leases.RELEASED)
