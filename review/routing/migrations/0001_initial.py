import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import memory_app.teams.ids


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("notes", "0001_initial"),
        ("teams", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="OpenItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=memory_app.teams.ids.NewId("o"),
                        editable=False,
                        max_length=10,
                        unique=True,
                    ),
                ),
                (
                    "destination",
                    models.CharField(
                        choices=[
                            ("line", "A line in a rule file"),
                            ("hook", "A hook or lint rule"),
                            ("skill", "A skill"),
                        ],
                        max_length=5,
                    ),
                ),
                ("file", models.CharField(max_length=500)),
                ("statement", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("paths", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("landed", "In the repository"),
                            ("done", "Done"),
                            ("dropped", "Dropped"),
                            ("undone", "Undone"),
                        ],
                        default="open",
                        max_length=7,
                    ),
                ),
                (
                    "closed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "decision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="open_item",
                        to="notes.decision",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="open_items",
                        to="teams.project",
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="notes.reference",
                    ),
                ),
                (
                    "served",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="open_items",
                        to="notes.revision",
                    ),
                ),
            ],
        ),
    ]
