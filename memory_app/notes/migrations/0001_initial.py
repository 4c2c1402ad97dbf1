import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import memory_app.teams.ids


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("capture", "0001_initial"),
        ("teams", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Candidate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("statement", models.TextField(max_length=2000)),
                ("reason", models.TextField(blank=True, max_length=1000)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("invariant", "Invariant"),
                            ("decision", "Decision"),
                            ("fact", "Fact"),
                            ("environment", "Environment"),
                            ("rejected", "Rejected approach"),
                            ("incident", "Incident"),
                            ("commitment", "Commitment"),
                            ("handoff", "Handoff"),
                            ("workaround", "Workaround"),
                        ],
                        max_length=12,
                    ),
                ),
                ("topic", models.CharField(max_length=100)),
                ("applies_when", models.JSONField(blank=True, default=list)),
                ("link", models.URLField(blank=True, max_length=500)),
                (
                    "confidence",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Medium"), (3, "High")], default=1
                    ),
                ),
                ("risk", models.CharField(blank=True, max_length=30)),
                ("fingerprint", models.CharField(db_index=True, max_length=32)),
                ("paths", models.JSONField(blank=True, default=list)),
                ("branch", models.CharField(blank=True, max_length=255)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("end_condition", models.CharField(blank=True, max_length=300)),
                ("review_on", models.DateField(blank=True, null=True)),
                ("handoff", models.JSONField(blank=True, default=dict)),
                (
                    "public_id",
                    models.CharField(
                        default=memory_app.teams.ids.NewId("c"),
                        editable=False,
                        max_length=10,
                        unique=True,
                    ),
                ),
                (
                    "operation",
                    models.CharField(
                        choices=[
                            ("add", "Add"),
                            ("update", "Update"),
                            ("supersede", "Supersede"),
                            ("retire", "Retire"),
                            ("share", "Share"),
                        ],
                        default="add",
                        max_length=10,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("distilled", "Distilled from a session"),
                            ("proposed", "Proposed"),
                            ("imported", "Adopted from a rule file"),
                            ("suspension", "Suspended by a developer"),
                            ("check", "Proposed by memory check"),
                        ],
                        max_length=10,
                    ),
                ),
                ("distiller", models.CharField(blank=True, max_length=100)),
                ("score", models.FloatField(default=0.5)),
                ("needs_wording", models.BooleanField(default=False)),
                ("explicit", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("merged", "Merged"),
                            ("routed", "Routed"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("replaced", "Replaced"),
                            ("lapsed", "Lapsed"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("status_reason", models.TextField(blank=True)),
                ("version", models.PositiveIntegerField(default=1)),
                ("rank", models.FloatField(default=0)),
                ("leaning", models.FloatField(default=0)),
                (
                    "hint",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("duplicate", "Likely duplicate"),
                            ("contradiction", "Contradiction"),
                        ],
                        max_length=13,
                    ),
                ),
                ("snoozed_until", models.DateTimeField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="candidates",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "developer",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "owners",
                    models.ManyToManyField(
                        blank=True, related_name="owned_candidates", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="candidates",
                        to="teams.project",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="candidates",
                        to="capture.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(max_length=2000)),
                ("awaits_answer", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "candidate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="notes.candidate",
                    ),
                ),
            ],
            options={
                "ordering": ["at", "id"],
            },
        ),
        migrations.CreateModel(
            name="Note",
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
                        default=memory_app.teams.ids.NewId("n"),
                        editable=False,
                        max_length=10,
                        unique=True,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("suspended", "Suspended"),
                            ("superseded", "Superseded"),
                            ("archived", "Archived"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("status_reason", models.TextField(blank=True)),
                ("confirmed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("version", models.PositiveIntegerField(default=0)),
                ("topic", models.CharField(max_length=100)),
                ("scope_key", models.CharField(max_length=32)),
                ("people", models.PositiveIntegerField(default=0)),
                ("helped", models.PositiveIntegerField(default=0)),
                ("flagged", models.PositiveIntegerField(default=0)),
                ("drift", models.TextField(blank=True)),
                ("renamed", models.JSONField(default=dict)),
                ("marked_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="owned_notes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="teams.project",
                    ),
                ),
                (
                    "successor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="predecessors",
                        to="notes.note",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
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
                        default=memory_app.teams.ids.NewId("d"),
                        editable=False,
                        max_length=10,
                        unique=True,
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("approve", "approved"),
                            ("reject", "rejected"),
                            ("merge", "merged"),
                            ("supersede", "superseded"),
                            ("route", "routed"),
                            ("snooze", "snoozed"),
                            ("withdraw", "withdrew"),
                            ("write", "wrote"),
                            ("edit", "edited"),
                            ("archive", "archived"),
                            ("restore", "restored"),
                            ("confirm", "confirmed"),
                            ("pin", "pinned"),
                            ("unpin", "unpinned"),
                            ("promote", "promoted"),
                            ("demote", "demoted"),
                            ("suspend", "suspended"),
                            ("share", "shared"),
                            ("unshare", "stopped sharing"),
                            ("roll_back", "rolled back"),
                            ("undo", "undid"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("version", models.PositiveIntegerField()),
                ("wrong", models.BooleanField(default=False)),
                (
                    "actor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "candidate",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="decisions",
                        to="notes.candidate",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="teams.project",
                    ),
                ),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="undone_by",
                        to="notes.decision",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="decisions",
                        to="notes.note",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CandidateChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status_before",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("merged", "Merged"),
                            ("routed", "Routed"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("replaced", "Replaced"),
                            ("lapsed", "Lapsed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("status_reason_before", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("merged", "Merged"),
                            ("routed", "Routed"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("replaced", "Replaced"),
                            ("lapsed", "Lapsed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                (
                    "candidate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="notes.candidate",
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="candidate_changes",
                        to="notes.decision",
                    ),
                ),
                (
                    "note_before",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="notes.note",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="candidate",
            name="note",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="candidates",
                to="notes.note",
            ),
        ),
        migrations.CreateModel(
            name="Reference",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.CharField(max_length=500)),
                ("line", models.PositiveIntegerField()),
                ("heading", models.TextField(blank=True)),
                ("statement", models.TextField()),
                ("paths", models.JSONField(default=list)),
                ("fingerprint", models.CharField(max_length=32)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="references",
                        to="teams.project",
                    ),
                ),
            ],
            options={
                "ordering": ["file", "line"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("statement", models.TextField(max_length=2000)),
                ("reason", models.TextField(blank=True, max_length=1000)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("invariant", "Invariant"),
                            ("decision", "Decision"),
                            ("fact", "Fact"),
                            ("environment", "Environment"),
                            ("rejected", "Rejected approach"),
                            ("incident", "Incident"),
                            ("commitment", "Commitment"),
                            ("handoff", "Handoff"),
                            ("workaround", "Workaround"),
                        ],
                        max_length=12,
                    ),
                ),
                ("topic", models.CharField(max_length=100)),
                ("applies_when", models.JSONField(blank=True, default=list)),
                ("link", models.URLField(blank=True, max_length=500)),
                (
                    "confidence",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Medium"), (3, "High")], default=1
                    ),
                ),
                ("risk", models.CharField(blank=True, max_length=30)),
                ("fingerprint", models.CharField(db_index=True, max_length=32)),
                ("paths", models.JSONField(blank=True, default=list)),
                ("branch", models.CharField(blank=True, max_length=255)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("end_condition", models.CharField(blank=True, max_length=300)),
                ("review_on", models.DateField(blank=True, null=True)),
                ("handoff", models.JSONField(blank=True, default=dict)),
                ("number", models.PositiveIntegerField()),
                (
                    "delivery",
                    models.CharField(
                        choices=[("note", "Note"), ("rule", "Rule"), ("search", "Search only")],
                        default="note",
                        max_length=6,
                    ),
                ),
                ("pinned", models.BooleanField(default=False)),
                ("risk_overruled", models.BooleanField(default=False)),
                ("unverified", models.BooleanField(default=False)),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="revisions",
                        to="notes.decision",
                    ),
                ),
                (
                    "developer",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="notes.note",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Publication",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("from_version", models.PositiveIntegerField()),
                ("to_version", models.PositiveIntegerField(null=True)),
                (
                    "note",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="publications",
                        to="notes.note",
                    ),
                ),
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
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="publications",
                        to="notes.revision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="NoteChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status_before",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("active", "Active"),
                            ("suspended", "Suspended"),
                            ("superseded", "Superseded"),
                            ("archived", "Archived"),
                        ],
                        max_length=10,
                    ),
                ),
                ("status_reason_before", models.TextField(blank=True)),
                ("confirmed_before", models.DateTimeField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("suspended", "Suspended"),
                            ("superseded", "Superseded"),
                            ("archived", "Archived"),
                        ],
                        max_length=10,
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="note_changes",
                        to="notes.decision",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="notes.note",
                    ),
                ),
                (
                    "successor_before",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="notes.note",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="notes.revision",
                    ),
                ),
                (
                    "revision_before",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="notes.revision",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="note",
            name="revision",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="current_of",
                to="notes.revision",
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="target",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="notes.revision",
            ),
        ),
        migrations.CreateModel(
            name="Share",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shares",
                        to="notes.note",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="teams.project",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="notes.revision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ShareChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="share_changes",
                        to="notes.decision",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="notes.note",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="notes.revision",
                    ),
                ),
                (
                    "revision_before",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="notes.revision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first", models.CharField(max_length=32)),
                ("second", models.CharField(max_length=32)),
                ("label", models.CharField(max_length=13)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="teams.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vouch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "candidate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vouches",
                        to="notes.candidate",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "relation",
                    models.CharField(
                        choices=[
                            ("caused_by", "was caused by"),
                            ("depends_on", "depends on"),
                            ("both_hold", "holds alongside"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="notes.note",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="backlinks",
                        to="notes.note",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("source", "target", "relation"), name="one_link"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Evidence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                ("quote", models.TextField()),
                ("excerpt", models.JSONField(default=list)),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[("human", "Human"), ("assistant", "Assistant"), ("tool", "Tool")],
                        max_length=10,
                    ),
                ),
                ("agent", models.CharField(blank=True, max_length=50)),
                ("place", models.CharField(blank=True, max_length=600)),
                ("at", models.DateTimeField()),
                ("arrived_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "candidate",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence",
                        to="notes.candidate",
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="capture.event",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="evidence",
                        to="capture.session",
                    ),
                ),
                (
                    "speaker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence",
                        to="notes.note",
                    ),
                ),
            ],
            options={
                "ordering": ["at", "id"],
                "constraints": [
                    models.UniqueConstraint(fields=("candidate", "key"), name="once_per_candidate"),
                    models.UniqueConstraint(
                        condition=models.Q(("candidate", None)),
                        fields=("note", "key"),
                        name="once_per_note",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("candidate__isnull", False), ("note__isnull", False), _connector="OR"
                        ),
                        name="evidence_supports_something",
                    ),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["project", "at"], name="notes_decis_project_e90603_idx"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                fields=["project", "version"], name="notes_decis_project_b2eb65_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                fields=("note", "number"), name="one_revision_per_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.CheckConstraint(
                condition=models.Q(("risk", ""), ("delivery", "rule"), _connector="OR"),
                name="high_risk_only_as_a_rule",
            ),
        ),
        migrations.AddIndex(
            model_name="publication",
            index=models.Index(
                fields=["project", "from_version"], name="notes_publi_project_8b20ba_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="publication",
            index=models.Index(
                fields=["project", "to_version"], name="notes_publi_project_bc96ef_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="publication",
            constraint=models.UniqueConstraint(
                condition=models.Q(("to_version", None)),
                fields=("note", "project"),
                name="one_live_revision",
            ),
        ),
        migrations.AddIndex(
            model_name="note",
            index=models.Index(
                fields=["project", "marked_at"], name="notes_note_project_f85a47_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "active")),
                fields=("project", "topic", "scope_key"),
                name="one_active_note_per_topic_and_scope",
            ),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "superseded"), _negated=True),
                    ("successor__isnull", False),
                    _connector="OR",
                ),
                name="superseded_has_successor",
            ),
        ),
        migrations.AddIndex(
            model_name="candidate",
            index=models.Index(fields=["project", "status", "-rank", "id"], name="queue_order"),
        ),
        migrations.AddConstraint(
            model_name="candidate",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("operation", "add"), ("target__isnull", False), _connector="OR"
                ),
                name="a_change_has_a_target",
            ),
        ),
        migrations.AddConstraint(
            model_name="share",
            constraint=models.UniqueConstraint(fields=("note", "project"), name="one_share"),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(
                fields=("project", "first", "second"), name="one_verdict"
            ),
        ),
        migrations.AddConstraint(
            model_name="vouch",
            constraint=models.UniqueConstraint(fields=("candidate", "user"), name="one_vouch"),
        ),
    ]
