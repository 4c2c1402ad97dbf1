import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from memory_app.teams.codeowners import MOST_BYTES
from memory_app.teams.owners import Owners
from review.team.members import change_role, remove_member
from review.team.owners import set_owners

OWNERS = "/p/shop/settings/owners/"


@pytest.mark.parametrize(
    ("pattern", "owned", "unowned"),
    [
        ("*", ["a.py", "src/**", "**"], []),
        ("*.js", ["a.js", "web/a.js", "web/**/*.js", "*.js"], ["a.py", "web/**"]),
        ("/*.md", ["README.md"], ["docs/a.md", "*.md"]),
        ("/build/logs/", ["build/logs", "build/logs/a/b.txt"], ["x/build/logs/a.txt", "build"]),
        ("docs/*", ["docs/a.md", "docs/*.md"], ["docs/a/b.md", "docs/**", "docs/a", "x/docs/a.md"]),
        ("apps/", ["apps/a.py", "x/apps/**"], ["apps2/a.py"]),
        ("/apps/", ["apps/**"], ["x/apps/a.py", "{apps,web}/**"]),
        ("**/logs", ["logs/a.txt", "a/b/logs/**"], ["a/b.txt"]),
        ("Makefile", ["Makefile", "x/Makefile"], ["x/**"]),
        ("test*/", ["tests/a/b.py", "x/tests/**"], ["src/a.py"]),
        ("ui-*", ["ui-kit/**", "web/ui-a.js", "ui-*"], ["billing/**", "billing", "*", "**/u*"]),
        ("Dockerfile*", ["Dockerfile", "web/Dockerfile.dev"], ["billing/**", "billing/*", "*.py"]),
        ("/src/?/", ["src/a/**"], ["src/*/**", "src/**"]),
        (r"/my\ docs/\[id\]/", ["my docs/[id]/a.md"], ["my docs/i/a.md"]),
    ],
)
def test_patterns_mean_what_they_do_on_github(project, developer, pattern, owned, unowned):
    set_owners(project, f"# Owners\n{pattern}\t@developer # why\n", None)
    owners = Owners(project)
    assert [path for path in owned + unowned if owners.of([path])] == owned


@pytest.mark.parametrize("owner", ["", "@stranger", "@acme/team", "@viewer"])
def test_a_line_with_no_known_owner_still_overrides(project, developer, viewer, owner):
    reading = set_owners(project, f"/src/ @developer\n/src/auth/ {owner}", None)
    assert reading.unknown == owner.split()
    owners = Owners(project)
    assert owners.of(["src/api/**"]) == owners.of(["src/a.py"]) == {developer.pk}
    assert owners.of(["src/auth/a.py"]) == owners.of(["src/**"]) == set()


def test_gitlab_sections_add_up_and_give_default_owners(project, developer, join):
    ann, bo = join("ann"), join("bo")
    text = """\
        * @developer
        [Docs][2] @ann
        !/docs/legal/
        docs/
        ^[Data]
        model/db/ @bo
        /docs/schema/ @bo
        [DOCS]
        /docs/api/ @bo
    """
    assert not set_owners(project, text, None).skipped
    owners = Owners(project)
    for path, users in {
        "docs/intro.md": [ann],
        "docs/schema/**": [ann, bo],
        "docs/api/**": [bo],
        "docs/legal/**": [],
        "docs/**": [],
        "app/model/db/**": [bo],
    }.items():
        assert owners.of([path]) == {user.pk for user in (developer, *users)}, path


def test_a_removed_owners_paths_go_to_the_leads(project, lead, developer, join):
    ann = join("ann")
    set_owners(project, "* @developer\n/auth/ @ann", lead)
    remove_member(ann.memberships.get(), lead)
    join("ann")
    assert Owners(project).of(["auth/**"]) == set()


def test_an_address_counts_unless_two_members_claim_it(project, join):
    ann, bo = join("ann"), join("bo")
    for user, expected in ((ann, {ann.pk}), (bo, set())):
        user.email = "Ann@example.com"
        user.save()
        set_owners(project, "/web/ ann@example.com", None)
        assert Owners(project).of(["web"]) == expected


def test_waiting_cards_follow_owners_and_roles(project, lead, developer, propose, signed_in):
    card = propose("Use CSS modules.", paths=["web/**"])
    signed_in(lead).post(OWNERS, {"text": "/web/ @developer"})
    assert list(card.owners.all()) == [developer]
    change_role(developer.memberships.get(), "viewer", lead)
    assert not card.owners.exists()


def test_an_upload_replaces_the_text_and_reports_what_it_could_not_use(lead, developer, signed_in):
    file = SimpleUploadedFile(
        "CODEOWNERS", b"/docs/ Dana\n{a,b} @developer\n/web/ @developer @<b>\n"
    )
    page = signed_in(lead).post(OWNERS, {"text": "/old/ @lead", "file": file}, follow=True).text
    for expected in (
        "Line 1: &#x27;Dana",
        "Line 2: CODEOWNERS",
        "goes by @&lt;b&gt;",
        "/web/ @developer",
    ):
        assert expected in page
    assert "/old/" not in page


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\xff", "not UTF-8"),
        (b"#" * (MOST_BYTES + 1), "at most 500 kB"),
        (b"# Shop\n\nThis is a README.\n", "No line names an owner"),
    ],
    ids=["binary", "huge", "prose"],
)
def test_another_kind_of_file_leaves_the_owners_alone(project, lead, signed_in, content, cause):
    set_owners(project, "/web/ @lead", lead)
    assert cause in signed_in(lead).post(OWNERS, {"file": SimpleUploadedFile("x", content)}).text
    assert Owners(project).of(["web"]) == {lead.pk}


def test_members_read_the_owners_and_only_leads_change_them(project, developer, signed_in):
    set_owners(project, "/web/ @developer", None)
    assert "<code>web</code>" in signed_in(developer).get(OWNERS).text
    assert signed_in(developer).post(OWNERS, {"text": "* @developer"}).status_code == 403


def test_an_operator_imports_a_file(project, developer, tmp_path, capsys):
    (tmp_path / "CODEOWNERS").write_text("/web/ @developer\n")
    call_command("import_owners", "shop", str(tmp_path / "CODEOWNERS"))
    assert "developer" in capsys.readouterr().out
    assert Owners(project).of(["web/**"]) == {developer.pk}
