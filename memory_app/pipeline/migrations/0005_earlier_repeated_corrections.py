"""Store the repeated corrections that the evidence of sessions already read shows."""

from typing import Any

from django.db import migrations
from django.db.models import F, Q


def store_repeats(apps: Any, editor: Any) -> None:
    said = apps.get_model("notes", "Evidence").objects.filter(role="human").exclude(event=None)
    repeat = apps.get_model("pipeline", "RepeatedCorrection")
    rows = [*_of_notes(apps, said), *_of_rule_files(said)]
    repeat.objects.bulk_create([repeat(**row) for row in rows], 500, ignore_conflicts=True)


def _of_notes(apps: Any, said: Any) -> Any:
    receipts = apps.get_model("recall", "Receipt").objects
    joined = Q(candidate=None) | Q(candidate__status="merged")
    seen = set()  # a merge copies evidence from one note to another
    for evidence in said.filter(joined, at__gt=F("note__created_at")).order_by("pk"):
        if evidence.key in seen:
            continue
        seen.add(evidence.key)
        note, session = evidence.note, evidence.event.session
        then = note.revisions.filter(decision__at__lte=evidence.at).order_by("number").last()
        served = receipts.filter(
            project=session.project_id,
            user=session.user_id,
            session=session.external_id,
            at__lte=evidence.at,
            served__contains=note.public_id,
        )
        cause = "ignored" if served.exists() else "unknown"
        yield _row(evidence, cause=cause, revision=then or note.revision)


def _of_rule_files(said: Any) -> Any:
    prefix = "Already in "
    held = said.filter(session__backfill=False, candidate__status_reason__startswith=prefix)
    for evidence in held:
        file = evidence.candidate.status_reason.removeprefix(prefix).rpartition(":")[0]
        yield _row(evidence, cause="unknown", card=evidence.candidate, rule_file=file)


def _row(evidence: Any, **fields: object) -> dict[str, object]:
    event = evidence.event
    return {"project_id": event.project_id, "event": event, "at": evidence.at, **fields}


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0004_repeated_corrections"), ("recall", "0001_initial")]
    operations = [migrations.RunPython(store_repeats, migrations.RunPython.noop)]
