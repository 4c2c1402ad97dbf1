from django.apps.registry import Apps
from django.db import migrations
from django.db.models import OuterRef, Subquery


def copy(apps: Apps, schema_editor: object) -> None:
    steps = apps.get_model("grooming", "Step").objects
    finding = apps.get_model("grooming", "Finding").objects.filter(pk=OuterRef("finding"))
    steps.filter(status="dismissed").update(reason=Subquery(finding.values("reason")))
    finished = steps.exclude(session__finished_at=None)
    finished.update(revision=Subquery(finding.values("note__revision")))


class Migration(migrations.Migration):
    dependencies = [("grooming", "0003_steps_keep_their_outcome")]

    operations = [migrations.RunPython(copy, migrations.RunPython.noop)]
