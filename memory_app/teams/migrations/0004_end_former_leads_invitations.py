from django.apps.registry import Apps
from django.db import migrations


def withdraw(apps: Apps, schema_editor: object) -> None:
    for invitation in apps.get_model("teams", "Invitation").objects.exclude(inviter=None):
        led = invitation.inviter.memberships.filter(role="lead").values("project")
        invitation.projects.remove(*invitation.projects.exclude(pk__in=led))


class Migration(migrations.Migration):
    dependencies = [("teams", "0003_password_links")]

    operations = [migrations.RunPython(withdraw, migrations.RunPython.noop)]
