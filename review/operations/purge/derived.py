"""What was worked out from purged text. A digest would let someone confirm a guess at it."""

import secrets

from django.contrib.sessions.models import Session as BrowserSession
from django.db import IntegrityError, transaction
from django.db.models import F, Model, Q

from memory_app.capture.models import Event, Session
from memory_app.notes.models import (
    Assessment,
    Candidate,
    Content,
    Evidence,
    Note,
    Reference,
    Revision,
    Verdict,
)
from memory_app.recall.vectors import digest
from memory_app.text.strings import fingerprint
from review.grooming.models import Finding
from review.operations.purge.leak import Leak
from review.organisation.models import Comparison
from review.pages.models import Submission


def rederive(leak: Leak, row: Model, salt: str) -> None:
    """Bring what depends on a rewritten row back in step with it."""
    same = type(row)._base_manager.filter(pk=row.pk)
    if isinstance(row, Content | Reference) and row.fingerprint:
        old, new = row.fingerprint, fingerprint(row.statement)
        if old != new:
            Verdict.objects.filter(Q(first=old) | Q(second=old)).delete()
            Assessment.objects.filter(fingerprint=old).delete()
            Comparison.objects.filter(fingerprint=old).update(fingerprint=new)
            same.update(fingerprint=new)
    if isinstance(row, Candidate | Revision):
        _clean_topic(leak, row)
    match row:
        case Candidate(is_pending=True):
            same.update(version=F("version") + 1)
        case Revision():
            _follow_revision(row)
        case Evidence():
            same.update(key=digest(salt + row.key))  # copies of one quote still share a key
        case Event():
            # A worker may have read it already. Without its lease, it cannot save what it drew.
            leased = Session.objects.filter(pk=row.session_id).exclude(lease="")
            leased.update(lease="", not_before=None)


def _clean_topic(leak: Leak, row: Candidate | Revision) -> None:
    old, row.topic = row.topic, leak.erase_words(row.topic)[:100]
    type(row).objects.filter(pk=row.pk).update(topic=row.topic)
    if row.note_id and row.topic != old:
        # A reviewer may have taken the string out of the statement, and left the topic.
        for revision in Revision.objects.filter(note=row.note_id, topic=old):
            revision.topic = row.topic
            Revision.objects.filter(pk=revision.pk).update(topic=row.topic)
            _follow_revision(revision)


def _follow_revision(revision: Revision) -> None:
    note = Note.objects.filter(revision=revision)
    try:
        with transaction.atomic():
            note.update(topic=revision.topic, scope_key=revision.scope_key)
    except IntegrityError:  # without the string, its topic and scope are another active note's
        topic = f"{revision.topic[:90]}-{secrets.token_hex(3)}"
        Revision.objects.filter(pk=revision.pk).update(topic=topic)
        note.update(topic=topic, scope_key=revision.scope_key)
    findings = Finding.objects.about([revision.note_id]) | Finding.objects.filter(shared=revision)
    for finding in findings:
        Finding.objects.filter(pk=finding.pk).update(key=secrets.token_hex(16))


def end_browser_sessions(leak: Leak) -> None:
    """A long message waits in its reader's session until the next page shows it."""
    Submission.objects.exclude(answer=None).delete()  # kept answers, which cannot be searched
    for session in list(BrowserSession.objects.all()):
        if leak.erase(data := session.get_decoded()) != data:
            session.delete()
