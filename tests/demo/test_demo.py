import pytest

from memory_app.capture.models import Event, Session
from memory_app.notes.models import Candidate, Evidence, Note
from memory_app.teams.models import Project, User
from review.demo import load_demo
from review.demo.loading import DemoNameTaken


def test_the_queue_shows_each_kind_of_card_and_loading_again_adds_only_a_new_admin(db):
    shop, billing = load_demo()
    cards = list(shop.candidates.filter(status="pending").order_by("-rank"))
    assert cards[0].evidence.count() == 3
    assert {card.hint for card in cards} == {"", "similar", "differs"}
    assert {"invariant", "workaround", "handoff"} <= {card.kind for card in cards}
    assert any(card.risk for card in cards)
    assert any(card.needs_wording for card in cards)
    assert billing.candidates.exists()
    assert set(Session.objects.values_list("agent", flat=True)) == {
        "claude-code",
        "codex",
        "gemini",
    }
    assert not any(user.has_usable_password() for user in User.objects.all())

    counted = (Event, Candidate, Evidence, Note)
    before = [model.objects.count() for model in counted]
    admin = User.objects.create_superuser("admin")
    load_demo()
    assert [model.objects.count() for model in counted] == before
    assert admin.memberships.filter(role="lead").count() == 3


def test_a_real_project_of_the_same_name_is_left_alone(db):
    Project.objects.create(slug="demo-shop")
    with pytest.raises(DemoNameTaken, match="demo-shop"):
        load_demo()
    assert not User.objects.exists()
