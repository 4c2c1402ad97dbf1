import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from memory_app.notes.models import Note
from memory_app.pipeline.queue.proposing import submit
from tests.client.laptop import SECRET

RULES = "# Style\n\n- Use tabs in every file.\n- Keep functions under forty lines.\n"
MEMORY = "---\nname: mocks\ntype: {}\n---\n{}\n"
PAGE = "/p/shop/references/"


@pytest.fixture
def load(checkout, developer):
    return lambda *paths: call_command("import_rules", "shop", *map(str, paths), user="developer")


def places(project):
    return [(str(row), row.paths) for row in project.references.all()]


def test_paths_count_from_the_repository_root_wherever_it_runs(
    checkout, load, project, monkeypatch
):
    checkout.write({"web/AGENTS.md": "- Use tabs in every file.", "web/notes.md": RULES})
    (checkout.root / "web/CLAUDE.md").symlink_to("AGENTS.md")
    monkeypatch.chdir(checkout.root / "web")
    load(".")
    load("AGENTS.md")
    assert places(project) == [("web/AGENTS.md:1", ["web/**"])]


def test_outside_a_repository_the_folder_is_the_root(load, project, tmp_path):
    (tmp_path / "copy/api").mkdir(parents=True)
    (tmp_path / "copy/api/AGENTS.md.txt").write_text("- Use tabs in every file.")
    load(tmp_path / "copy")
    assert places(project) == [("api/AGENTS.md.txt:1", ["api/**"])]


def test_importing_again_keeps_the_rows_that_say_the_same(checkout, load, project):
    checkout.write({"AGENTS.md": RULES})
    load("AGENTS.md")
    kept, gone = project.references.all()
    checkout.write({"AGENTS.md": "# Style\n\n- Write dates in UTC.\n- Use tabs in every file.\n"})
    load("AGENTS.md")
    new, same = project.references.all()
    assert (same.pk, same.line, same.heading) == (kept.pk, 4, "Style")
    assert new.pk != gone.pk


def test_references_are_redacted_not_served_and_change_no_note(
    checkout, load, project, write, served
):
    note = write("Use tabs in every file.")
    checkout.write({"AGENTS.md": f"{RULES}- Publish with the token {SECRET} only.\n"})
    load(".")
    assert SECRET not in str([*project.references.values(), *project.rule_files.values()])
    assert "forty" not in served()
    assert Note.objects.get().version == note.version


def test_adopting_makes_candidates_once(checkout, load, project, signed_in, lead):
    checkout.write({"web/AGENTS.md": RULES})
    load(".")
    for _ in range(2):
        load(".", "--adopt")
    card = project.candidates.order_by("pk")[0]
    assert (project.candidates.count(), card.paths) == (2, ["web/**"])
    assert card.evidence.get().place == "web/AGENTS.md:3"
    assert "forty lines" in signed_in(lead).get("/p/shop/queue/bulk/").text


def test_auto_memory_goes_to_review_and_outranks_nothing(load, project, tmp_path, developer):
    folder = tmp_path / "home/.claude/projects/-src-shop/memory"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("- [Mocks](mocks.md) — no mocks\n")
    (folder / "mocks.md").write_text(MEMORY.format("feedback", "Tests use a real database."))
    (folder / "me.md").write_text(MEMORY.format("user", "Explain React by analogy with Go."))
    load(folder)
    assert not project.references.exists()
    assert set(project.candidates.values_list("statement", "developer")) == {
        ("Tests use a real database.", None),
        ("Explain React by analogy with Go.", developer.pk),
    }


def test_a_bad_file_is_named_and_the_others_are_kept(checkout, load, project, capsys):
    checkout.write({"AGENTS.md": RULES})
    (checkout.root / "CLAUDE.md").write_bytes(b"\xff\xfe-\x00")
    with pytest.raises(CommandError, match="2 items"):
        load("CLAUDE.md", "missing.md", "AGENTS.md")
    errors = capsys.readouterr().err
    assert "CLAUDE.md is not UTF-8" in errors
    assert "missing.md: No such file" in errors
    assert project.references.count() == 2


def upload(client, text=RULES, **fields):
    file = SimpleUploadedFile("AGENTS.md", text.encode())
    return client.post(f"{PAGE}upload/", {"uploads": [file], **fields}, follow=True)


def test_a_lead_uploads_filters_and_forgets(signed_in, lead, project):
    client = signed_in(lead)
    page = upload(client, "\ufeff- Never write `<script>` tags.\r\n", folder="/web/").text
    assert "&lt;script&gt;" in page
    assert places(project) == [("web/AGENTS.md:1", ["web/**"])]
    assert "No reference matches" in client.get(PAGE, {"q": "tabs\0"}).text
    client.post(f"{PAGE}forget/", {"path": "web/AGENTS.md"})
    assert places(project) == []


def test_too_many_rules_to_adopt_while_a_browser_waits_are_refused(signed_in, lead, project):
    rules = "".join(f"- Keep module {number} small.\n" for number in range(201))
    assert "at most 200 rules" in upload(signed_in(lead), rules, adopt="on").text
    assert not project.candidates.exists()


def test_a_folder_outside_the_repository_is_refused(signed_in, lead, project):
    assert "not a path within" in upload(signed_in(lead), folder="../x").text
    assert not project.rule_files.exists()


def test_a_developers_upload_is_a_proposal(signed_in, developer, viewer, outsider, project):
    upload(signed_in(developer))
    assert (project.candidates.count(), project.references.count()) == (2, 0)
    assert signed_in(developer).post(f"{PAGE}forget/").status_code == 403
    assert upload(signed_in(viewer)).status_code == 403
    assert signed_in(outsider).get(PAGE).status_code == 404


def test_a_line_is_compared_with_its_heading(checkout, load, project, lead):
    line = "Run migrations against staging"
    (checkout.root / "AGENTS.md").write_text(f"# Shop\n## What got us paged\n- {line}\n")
    load(checkout.root)
    assert project.references.get().statement == f"What got us paged: {line}"
    for statement in (line, f"Never {line.lower()}"):
        card = submit(project, lead, {"statement": statement}, source="proposed").candidate
        assert (card.status, card.hint in ("similar", "differs")) == ("pending", True)


def test_a_manual_rule_is_no_reference(checkout, load, project, capsys):
    (checkout.root / "sql.mdc").write_text("---\nalwaysApply: false\n---\n- Use CTEs\n")
    load(checkout.root)
    assert "only on request: 1 rule" in capsys.readouterr().out
    assert not project.references.exists()
