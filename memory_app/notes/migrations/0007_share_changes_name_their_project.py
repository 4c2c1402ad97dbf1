import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("notes", "0006_record_the_past")]

    operations = [
        migrations.AlterField(
            model_name="sharechange",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.project"
            ),
        ),
    ]
