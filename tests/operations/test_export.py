import csv
import gzip
import io
import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from markdown_it import MarkdownIt

from memory_app.recall.models import StoredVector
from memory_app.recall.pulls import published_file
from memory_app.teams.bots import create_bot, new_bot_token
from memory_app.teams.invitations import first_admin_link
from memory_app.teams.models import Membership, Project
from memory_app.teams.tokens import authenticate
from review.actions import notes
from review.demo import load_demo
from review.insights import migrations as insights_migrations
from review.insights.models import Digest
from review.operations.export import schema, writing


def run(*arguments):
    call_command(*map(str, arguments), stdout=(printed := io.StringIO()))
    return printed.getvalue()


def empty_the_installation():
    run("flush", "--no-input")


def lines_of(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def packed(lines):
    return gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode())


def memory_files():
    return {
        (member.project.slug, version): published_file(member, version).text
        for project in Project.objects.all()
        for member in Membership.objects.filter(project=project).order_by("pk")[:1]
        for version in range(project.version + 1)
    }


@pytest.fixture
def exported(transactional_db, write, tmp_path):
    write("Money is in cents, 分 and all.")
    run("export", path := tmp_path / "memory.jsonl.gz")
    return path


def test_an_import_gives_back_every_row_and_every_version(transactional_db, tmp_path):
    project, *_ = load_demo()
    bot_token = new_bot_token(create_bot(project, "cloud", None), None)
    StoredVector.objects.create(model="m", digest="d", data=bytes(range(256)))
    before = memory_files()
    run("export", first := tmp_path / "first")
    assert stat.S_IMODE(first.stat().st_mode) == 0o600
    empty_the_installation()
    assert first_admin_link()  # as a server that has started once has made

    run("import", first)

    run("export", second := tmp_path / "second")
    assert authenticate(bot_token).user.is_bot
    assert lines_of(second)[1:] == lines_of(first)[1:]
    assert len(set(before.values())) > 10
    assert memory_files() == before
    lead = project.memberships.filter(role="lead").first().user
    assert notes.write(project, lead, {"statement": "New rows get new ids."})


def test_an_export_is_of_one_moment_and_lets_others_write(transactional_db, tmp_path, monkeypatch):
    tables_at = schema.tables_at

    def add_project():
        Project.objects.create(slug="later")
        connection.close()

    def tables_after_a_write(migrations):
        with ThreadPoolExecutor() as pool:
            pool.submit(add_project).result()
        return tables_at(migrations)

    Project.objects.create(slug="earlier")
    monkeypatch.setattr(writing, "tables_at", tables_after_a_write)
    run("export", path := tmp_path / "export")
    text = gzip.decompress(path.read_bytes())
    assert (b'"earlier"' in text, b'"later"' in text) == (True, False)
    assert Project.objects.count() == 2


def test_neither_command_overwrites_anything(exported):
    with pytest.raises(CommandError, match="exists already"):
        run("export", exported)
    with pytest.raises(CommandError, match="has projects or users already"):
        run("import", exported)


def without_users(lines):
    start = next(n for n, line in enumerate(lines) if "table" in line and "password" in str(line))
    assert isinstance(lines.pop(start + 1), list)
    return [*lines[:-1], {"rows": lines[-1]["rows"] - 1}]


def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(exported):
    whole, (header, *rest) = exported.read_bytes(), lines_of(exported)
    middle = len(whole) // 2
    future = [*header["migrations"], ["notes", "9999_future"]]
    cases = [
        (b"", "not an export"),
        (b"SQLite format 3\0", "not an export"),
        (packed([{"some": "json"}]), "not an export"),
        (whole[:middle], "cut short"),
        (packed([header | {"version": "1"}, *rest]), "no version number"),
        (packed([header]) + gzip.compress(b"\n# a comment"), r"line [23] is not JSON"),
        (whole[:-8] + bytes(8), "damaged: CRC"),
        (packed([header, *rest[:-1]]), "cut short"),
        (packed([header, *rest[:-1], {"rows": 9999}]), "of 9,999 rows"),
        (packed([header, 7, *rest]), "line 2 is neither"),
        (packed([header, {"table": "x.y", "columns": []}, *rest]), "the table x.y"),
        (packed([header | {"migrations": 3}, *rest]), "names no migrations"),
        (packed([header | {"version": 2}, *rest]), "A newer version"),
        (packed([header | {"migrations": future}, *rest]), "A newer version"),
        (packed(without_users([header, *rest])), "a reference between rows does not fit"),
    ]
    empty_the_installation()
    for content, cause in cases:
        exported.write_bytes(content)
        with pytest.raises(CommandError, match=cause):
            run("import", exported)
        assert not Project.objects.exists()


NEXT_RELEASE = """
from django.db import migrations, models

def shout(apps, editor):
    rows = apps.get_model("insights", "Digest").objects
    rows.update(reader=models.functions.Upper("reader"))

class Migration(migrations.Migration):
    dependencies = [("insights", "{latest}")]
    operations = [
        migrations.RemoveConstraint("digest", "one_digest"),
        migrations.RenameField("digest", "recipient", "reader"),
        migrations.AddField("digest", "copies", models.IntegerField(default=3)),
        migrations.RunPython(shout, migrations.RunPython.noop),
    ]
"""


def test_a_later_release_migrates_the_rows_of_an_older_export(
    transactional_db, tmp_path, settings, monkeypatch
):
    Digest.objects.create(day="2026-01-02", recipient="user 7")
    run("export", path := tmp_path / "export")
    empty_the_installation()
    latest = max(name for app, name in schema.applied_migrations() if app == "insights")
    folder = shutil.copytree(Path(insights_migrations.__file__).parent, tmp_path / "next_release")
    (folder / "9999_next.py").write_text(NEXT_RELEASE.format(latest=latest))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"insights": "next_release"}
    try:
        run("import", path)
        with connection.cursor() as cursor:
            cursor.execute("SELECT reader, copies FROM insights_digest")
            assert cursor.fetchall() == [("USER 7", 3)]
    finally:
        run("migrate", "insights", latest)


def test_every_migration_can_be_undone_as_an_import_needs(db):
    steps = schema.MigrationLoader(None).disk_migrations
    assert steps
    assert [
        key for key, step in steps.items() if not all(o.reversible for o in step.operations)
    ] == []


@pytest.mark.services
def test_from_a_running_sqlite_server_to_postgresql(product, team_product, tmp_path):
    render = (
        "from tests.operations.test_export import memory_files; import json;"
        "print(json.dumps(sorted(memory_files().items())))"
    )
    for each in (product, team_product):
        each.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    product.serve("--demo")
    product.run("export", path := tmp_path / "memory.jsonl.gz")
    team_product.run("import", path)
    files = [json.loads(p.run("shell", "-v0", "-c", render)) for p in (product, team_product)]
    assert len(files[0]) > 10
    assert files[0] == files[1]
    team_product.run("export", again := tmp_path / "again.jsonl.gz")
    assert lines_of(again)[1:] == lines_of(path)[1:]
    team_product.run("add-project", "one-more")


def test_csv_keeps_formulas_as_text(write, lead, viewer, signed_in):
    statements = ['=HYPERLINK("x"), 分', "+1 is how we approve", "-v is banned", "@ann decides"]
    for number, statement in enumerate(statements):
        write(statement, topic=f"general/n{number}")
    notes.archive(write("Gone by now."), lead, "Old")
    download = signed_in(viewer).get("/p/shop/notes/", {"format": "csv"})
    assert download["Content-Disposition"] == 'attachment; filename="shop-active-notes.csv"'
    rows = csv.DictReader(io.StringIO(download.content.decode("utf-8-sig")))
    assert [row["statement"] for row in rows] == [f"'{text}" for text in statements]
    assert run("export_notes", "shop", "--format=csv") == download.text
    assert "Gone by now." in run("export_notes", "shop", "--format=csv", "--archive")


def test_markdown_follows_the_filter_and_keeps_markup_as_text(write, viewer, signed_in):
    write("Use `a<b>` not <img src=x> or ![x](y) or ``z` #", topic="ui/images", reason="*So*")
    write("Money is in cents.")
    download = signed_in(viewer).get("/p/shop/notes/", {"format": "markdown", "q": "images"})
    html = MarkdownIt().render(download.text)
    assert "<h3>Use <code>a&lt;b&gt;</code> not &lt;img src=x&gt; or ![x](y) or ``z` #</h3>" in html
    assert "<li>Reason: *So*</li>" in html
    assert "cents" not in html
