"""Earlier versions were drawn with the marks and settings of the day. Those are now fixed."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.utils import timezone

MARKS = ("confirmed_at", "people", "helped", "flagged", "drift")


def record(apps: Apps, schema_editor: object) -> None:
    decisions = apps.get_model("notes", "Decision").objects.filter(pk=OuterRef("decision"))
    changes = apps.get_model("notes", "ShareChange").objects
    changes.update(project=Subquery(decisions.values("project")))

    version = apps.get_model("notes", "PublishedVersion")
    version.objects.bulk_create(
        version(
            project=project,
            number=0,
            at=timezone.now(),
            budget=project.budget,
            default_branch=project.default_branch,
        )
        for project in apps.get_model("teams", "Project").objects.all()
    )
    marks = apps.get_model("notes", "PublishedMarks")
    notes = apps.get_model("notes", "Note").objects.values("id", "project_id", *MARKS)
    marks.objects.bulk_create(
        (marks(version=0, note_id=note.pop("id"), **note) for note in notes), batch_size=500
    )


def forget(apps: Apps, schema_editor: object) -> None:
    apps.get_model("notes", "PublishedVersion").objects.all().delete()
    apps.get_model("notes", "PublishedMarks").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("notes", "0005_published_versions")]

    operations = [migrations.RunPython(record, forget)]
