import os
import subprocess
import sys

import pytest

from memory_app.client.install.bundle import build_zipapp
from memory_app.judging.stances import speaks_against
from memory_app.notes.models import Decision, Note
from memory_app.pipeline.repository.drift import edits_for_renames
from memory_app.teams.tokens import create_token
from review.actions import notes
from review.actions.drafting import Answers
from review.grooming.findings import catch_up
from tests.client.laptop import SECRET
from tests.pipeline.repository import planted

PAY = {"src/pay.py": planted.module("pay")}


def fresh(note):
    return Note.objects.get(pk=note.pk)


@pytest.fixture
def note(checkout, write):
    checkout.commit(PAY)
    return write("Payment code lives in `src/pay.py`.")


def test_planted_deletions_and_renames_are_found_and_harmless_edits_are_not(
    live_server, checkout, write, developer, tmp_path
):
    def plant(case):
        statement, *paths = (case,) if isinstance(case, str) else case
        return write(statement, paths=paths, answers=Answers("overrule", "Planted.", "Planted."))

    checkout.commit(planted.BEFORE)
    deleted, harmless = [*map(plant, planted.DELETIONS)], [*map(plant, planted.HARMLESS)]
    renamed = {plant(case): wording for case, wording in planted.RENAMES.items()}
    (client := tmp_path / "memory.pyz").write_bytes(build_zipapp())
    signed = os.environ | {"MEMORY_URL": live_server.url, "MEMORY_TOKEN": create_token(developer)}

    def check():
        return subprocess.run([sys.executable, "-S", client, "check"], env=signed).returncode

    assert check() == 0
    checkout.commit(planted.AFTER)
    checkout.commit({"later.py": "x = 1\n"})
    assert check() == 1

    assert [str(n.revision) for n in deleted if "was removed" not in fresh(n).drift] == []
    assert [str(n.revision) for n in harmless if fresh(n).drift] == []
    edits = [edits_for_renames(fresh(note)) for note in renamed]
    wordings = [each.get("statement") or "".join(each.get("paths", ())) for each in edits]
    assert wordings == list(renamed.values())


def test_a_miss_is_a_mark_and_a_finding_and_no_decision(checkout, check, note, project, served):
    checkout.commit({"src/pay.py": None})
    status, output = check()
    catch_up(project)
    assert (status, fresh(note).drift) == (1, "`src/pay.py` was removed.")
    assert note.get_absolute_url() in output
    assert project.findings.get(kind="drift").note == note
    assert Decision.objects.count() == 1
    assert str(note) in served()
    assert check("--exit-zero")[0] == 0


def test_the_mark_clears_when_the_code_is_back(checkout, check, note):
    checkout.commit({"src/pay.py": None})
    check()
    checkout.commit(PAY)
    assert (check()[0], fresh(note).drift) == (0, "")


def test_the_mark_clears_when_the_note_is_mended(checkout, check, note, lead):
    checkout.git("mv", "src/pay.py", "src/paying.py")
    checkout.commit()
    check()
    notes.edit(fresh(note), lead, edits_for_renames(fresh(note)))
    assert edits_for_renames(fresh(note)) == {}
    assert (check()[0], fresh(note).drift, fresh(note).renamed) == (0, "", {})


def test_renames_are_followed_to_the_end(checkout, check, write):
    checkout.commit({"a.py": "def first_name():\n    pass\n" + planted.module("a")})
    note = write("Start at `first_name` in `a.py`.")
    for old, new, name in [("a.py", "b.py", "second_name"), ("b.py", "c.py", "third_name")]:
        checkout.commit({old: None, new: f"def {name}():\n    pass\n" + planted.module("a")})
    check()
    assert fresh(note).renamed == {"first_name": "third_name", "a.py": "c.py"}


def test_another_function_in_its_place_is_no_rename(checkout, check, write):
    checkout.commit({"a.py": "def late_fee():\n    return 5\n"})
    note = write("Overdue bills go through `late_fee`.")
    checkout.commit({"a.py": "def send_mail():\n    post()\n"})
    check()
    assert (fresh(note).drift, fresh(note).renamed) == ("`late_fee` was removed.", {})


def test_uncommitted_work_and_other_branches_are_shown_but_mark_nothing(checkout, check, note):
    checkout.write({"src/pay.py": None})
    assert (check()[0], fresh(note).drift) == (1, "")
    assert not (checkout.root / "src/pay.py").exists()
    checkout.git("switch", "-c", "tidy")
    checkout.commit()
    assert (check()[0], fresh(note).drift) == (1, "")


def test_a_detached_checkout_of_the_default_branch_marks(checkout, check, note):
    checkout.commit({"src/pay.py": None})
    checkout.git("switch", "--detach")
    check()
    assert fresh(note).drift


def test_a_checkout_that_is_behind_records_nothing(checkout, check, write, monkeypatch):
    note = write("Payment code lives in `src/pay.py`.")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        checkout.commit(PAY)
    checkout.commit({"src/pay.py": None})
    check()
    checkout.git("reset", "--hard", "HEAD^")
    assert "Pull first" in check()[1]
    assert fresh(note).drift


def test_a_shallow_clone_says_so_and_clears_no_mark(checkout, check, note, tmp_path, monkeypatch):
    checkout.commit({"src/pay.py": None, "a.py": ""})
    check()
    checkout.git("clone", "--depth=1", checkout.root.as_uri(), str(tmp_path / "ci"))
    checkout.git("-C", str(tmp_path / "ci"), "remote", "set-url", "origin", "example.com:acme/shop")
    monkeypatch.chdir(tmp_path / "ci")
    assert "fetch-depth: 0" in check()[1]
    assert fresh(note).drift


def test_a_pull_request_is_warned_only_of_what_it_breaks(checkout, check, write):
    checkout.commit({"old.py": "1", "a,b/fee.py": "def late_fee():\n    pass\n"})
    write("Start in `old.py`.")
    note = write("`late_fee` adds 5%0A::error::x ##[error]y.")
    checkout.commit({"old.py": None})
    checkout.git("switch", "-c", "change")
    checkout.commit({"new.py": "2"})
    assert check("--base", "main")[0] == 0

    checkout.commit({"a,b/fee.py": ""})
    status, output = check("--base", "main")
    [command] = [line for line in output.splitlines() if line.lstrip().startswith("::")]
    assert command.startswith(f"::warning file=a%2Cb/fee.py,title=This breaks note {note}::")
    assert "5%250A" in command
    assert (status, "##[" in output, fresh(note).drift) == (1, False, "")


@pytest.mark.parametrize("base", ["nowhere", "--output=x", ""])
def test_an_unknown_base_is_no_verdict(check, note, base):
    status, output = check(f"--base={base}")
    assert (status, "no commit named" in output) == (2, True)


def test_a_read_only_token_checks_and_records_nothing(checkout, check, note, viewer, monkeypatch):
    monkeypatch.setenv("MEMORY_TOKEN", create_token(viewer))
    checkout.commit({"src/pay.py": None})
    status, output = check()
    assert (status, "Nothing was recorded" in output, fresh(note).drift) == (1, True, "")


def test_rule_files_are_sent_redacted_and_source_is_not(checkout, check, note, project, sent):
    (checkout.root / "CLAUDE.md").symlink_to("AGENTS.md")
    checkout.commit(
        {
            "AGENTS.md": f"- Sign in to the registry with {SECRET} first.\n",
            "web/AGENTS.md": "- Use tabs in every file.\n",
            "CLAUDE.local.md": "- My own habit is this.\n",
            "node_modules/x/AGENTS.md": "- Somebody else's rule is this.\n",
        }
    )
    check()
    assert [str(row) for row in project.references.all()] == ["AGENTS.md:1", "web/AGENTS.md:1"]
    assert not any(word in b"".join(sent).decode() for word in (SECRET, "pay_1", "habit"))

    checkout.commit({"web/AGENTS.md": None})
    check()
    assert [str(row) for row in project.references.all()] == ["AGENTS.md:1"]


@pytest.mark.parametrize(
    ("text", "against"),
    [
        ("Do not import `a_b`, `c_d` or `x_y`.", True),
        ("Use `a_b`, not `x_y`.", True),
        ("Prefer `a_b` over `x_y`.", True),
        ("`x_y` is deprecated.", True),
        ("Never use `a_b`; use `x_y`.", False),
        ("Never use `a_b`, use `x_y`.", False),
        ("Use `x_y` instead of `a_b`.", False),
        ("Do not run `x_y` against production.", False),
        ("Do not forget `x_y`.", False),
        ("Never delete `x_y`.", False),
        ("`a_b` was replaced by `x_y`.", False),
    ],
)
def test_a_note_does_not_rely_on_what_it_speaks_against(text, against):
    assert speaks_against(text, "x_y") == against
