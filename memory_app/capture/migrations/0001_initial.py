import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import memory_app.teams.ids


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("teams", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Session",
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
                        default=memory_app.teams.ids.NewId("s"),
                        editable=False,
                        max_length=10,
                        unique=True,
                    ),
                ),
                ("agent", models.CharField(max_length=50)),
                ("external_id", models.CharField(max_length=200)),
                ("branch", models.CharField(blank=True, max_length=255)),
                ("ended", models.BooleanField(default=False)),
                ("backfill", models.BooleanField(default=False)),
                ("deleted", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("arrived_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("event_count", models.PositiveIntegerField(default=0)),
                ("distilled_count", models.PositiveIntegerField(default=0)),
                ("distilled_at", models.DateTimeField(db_index=True, null=True)),
                ("lease", models.CharField(blank=True, max_length=32)),
                ("not_before", models.DateTimeField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sessions",
                        to="teams.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sessions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("external_id", models.CharField(max_length=200)),
                ("origin", models.CharField(blank=True, max_length=200)),
                (
                    "role",
                    models.CharField(
                        choices=[("human", "Human"), ("assistant", "Assistant"), ("tool", "Tool")],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("at", models.DateTimeField(null=True)),
                ("tool", models.CharField(blank=True, max_length=200)),
                ("command", models.TextField(blank=True)),
                ("ok", models.BooleanField(null=True)),
                ("paths", models.JSONField(default=list)),
                ("signal", models.CharField(blank=True, max_length=12)),
                ("arrived_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("erased", models.BooleanField(default=False)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="teams.project",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="capture.session",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("distilled_count__lt", models.F("event_count"))),
                fields=["arrived_at"],
                name="sessions_to_distill",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                fields=["project", "distilled_at"], name="capture_ses_project_61f223_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(
                fields=("project", "user", "agent", "external_id"), name="one_session_per_id"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("erased", False)),
                fields=["arrived_at"],
                name="events_to_expire",
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                fields=("session", "position"), name="one_event_per_position"
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                fields=("session", "external_id"), name="one_event_per_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                condition=models.Q(("origin", ""), _negated=True),
                fields=("project", "origin"),
                name="one_event_per_origin",
            ),
        ),
    ]
