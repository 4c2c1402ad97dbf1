import pytest

from memory_app.capture.models import Session
from memory_app.notes.models import Note
from review.actions import candidates


@pytest.fixture
def note(checkout, write):
    """A note of the branch `cart`, which has two commits. Main has moved on too."""
    checkout.commit({"a.py": "a = 1\n"})
    checkout.git("switch", "-c", "cart")
    checkout.commit({"b.py": "b = 1\n"})
    checkout.commit({"c.py": "c = 1\n"})
    checkout.git("switch", "main")
    return write("Carts expire after an hour.", branch="cart")


def proposals(project):
    return list(project.candidates.filter(status="pending").values_list("operation", flat=True))


def forget_cart(checkout):
    checkout.git("branch", "-D", "cart")
    checkout.git("reflog", "expire", "--expire=now", "--all")


MERGES = {
    "merged": ["merge", "--no-ff", "cart"],
    "squashed": ["merge", "--squash", "cart"],
    "rebased": ["cherry-pick", "-x", "main..cart"],
    "fast-forwarded": ["merge", "--ff-only", "cart"],
}


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("how", MERGES)
def test_a_merged_branch_proposes_widening(checkout, check, note, project, how, deleted):
    checkout.git(*MERGES[how])
    checkout.commit()
    checkout.commit({"b.py": "b = 2\n"})
    if deleted:
        checkout.git("branch", "-D", "cart")
    check()
    assert proposals(project) == ["update"]
    assert Note.objects.get().revision.branch == "cart"


@pytest.mark.parametrize("how", ["merged", "squashed"])
def test_a_fresh_clone_knows_a_deleted_branch_was_merged(checkout, check, note, project, lead, how):
    if how == "squashed":
        check("--base", "main")
    checkout.commit({"a.py": "a = 2\n"})
    checkout.git(*MERGES[how])
    checkout.commit()
    forget_cart(checkout)
    check()
    candidates.approve(project.candidates.get(operation="update"), lead)
    assert Note.objects.get().revision.branch == ""


def test_an_open_or_empty_branch_proposes_nothing(checkout, check, note, write, project):
    checkout.git("branch", "idea")
    write("Search uses trigrams.", branch="idea")
    checkout.commit({"d.py": ""})
    check()
    assert proposals(project) == []


def test_a_deleted_branch_proposes_retiring_once(checkout, check, note, project, lead):
    forget_cart(checkout)
    check()
    check()
    candidates.reject(project.candidates.get(operation="retire"), lead, "We will pick it up.")
    check()
    assert (proposals(project), project.candidates.count()) == ([], 1)
    assert Note.objects.get().is_active


def test_a_branch_with_recent_sessions_is_not_abandoned(checkout, check, note, project, developer):
    Session.objects.create(project=project, user=developer, external_id="1", branch="cart")
    forget_cart(checkout)
    check()
    assert proposals(project) == []


def test_a_quiet_branch_is_abandoned_until_it_is_merged(
    checkout, check, note, project, monkeypatch
):
    checkout.git("switch", "cart")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        checkout.commit({"d.py": ""})
    checkout.git("switch", "main")
    check()
    assert proposals(project) == ["retire"]
    checkout.git(*MERGES["merged"])
    check()
    assert proposals(project) == ["update"]
