import io
import re

import pytest
from django.core.management import CommandError, call_command
from django.db import IntegrityError

from memory_app.notes.models import Candidate
from memory_app.pipeline.queue.proposing import submit
from memory_app.pipeline.queue.ranking import support_for, why_here
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.recall.feedback import give_feedback
from memory_app.teams.bots import create_bot
from memory_app.teams.tokens import authenticate
from review.actions.candidates import approve, reject
from tests.pipeline.conftest import literal, say, upload

__all__ = ["literal", "say", "upload"]
RULE = "Remember that we never edit the fixtures folder by hand."
STATEMENT = "Prices are whole cents."


@pytest.fixture
def bot(project, lead):
    return create_bot(project, "cloud", lead).user


def proposed_by(user, project):
    edits = {"statement": STATEMENT, "kind": "fact"}
    return submit(project, user, edits, source="proposed").candidate


def test_the_command_prints_a_token_for_one_project(project):
    call_command("add_bot", "shop", "ci", stdout=(printed := io.StringIO()))
    token = authenticate(printed.getvalue().strip())
    assert (token.user.is_bot, token.project) == (True, project)


@pytest.mark.parametrize(
    "command",
    [
        ["password_link", "cloud"],
        ["add_member", "shop", "cloud", "--role=lead"],
        ["add_member", "elsewhere", "cloud", "--role=developer"],
    ],
)
def test_a_bot_gets_no_password_second_project_or_lead_role(bot, outsider, command):
    with pytest.raises(CommandError, match="is a bot"):
        call_command(*command)


def test_the_database_refuses_a_bot_a_password(bot):
    bot.set_password("correct horse")
    with pytest.raises(IntegrityError):
        bot.save()


def test_a_bots_prompt_is_nobodys_rule_and_leaves_no_handoff(bot, upload):
    session = upload(RULE, by=bot)
    distill_due()
    assert session.events.get().role == "tool"
    assert not Candidate.objects.exists()


def test_a_bot_is_no_second_voice_on_a_card_or_a_note(bot, say, project, lead):
    say(STATEMENT)
    card = Candidate.objects.get()
    rank = card.rank
    say(STATEMENT, by=bot, agent="copilot")
    proposed_by(bot, project)
    card.refresh_from_db()
    assert card.evidence.filter(speaker=bot).count() == 2
    assert (card.rank, support_for([card])[card.pk].is_lone) == (rank, True)
    approve(card, lead)
    note = project.notes.get()
    proposed_by(bot, project)
    give_feedback(bot.memberships.get(), note.public_id, "helped")
    note.refresh_from_db()
    assert (note.people, note.helped) == (1, 0)


def test_a_bot_brings_no_rejected_card_back(bot, developer, project, lead):
    reject(proposed_by(developer, project), lead, "Not true")
    assert proposed_by(bot, project).status == "rejected"


def test_a_card_that_only_a_bot_stands_behind_says_so(bot, project):
    card = proposed_by(bot, project)
    assert not card.explicit
    assert why_here(card).startswith("Only the bot cloud has said this")


def test_leads_read_and_erase_a_bots_sessions(bot, upload, signed_in, lead, developer):
    page = upload(RULE, by=bot).get_absolute_url()
    assert signed_in(developer).get(page).status_code == 404
    assert "Erase for good" in signed_in(lead).get(page).text
    signed_in(lead).post(f"{page}delete/")
    assert bot.sessions.get().deleted


def test_a_lead_adds_a_bot_and_replaces_its_token(signed_in, lead, project):
    def token_on(page):
        return re.search(r'id="secret">(\S+)<', page.text)[1]

    browser, page = signed_in(lead), "/p/shop/settings/bots/"
    first = token_on(browser.post(page, {"name": "cloud"}))
    assert authenticate(first).project == project
    assert first not in browser.get(page).text
    assert "is taken" in browser.post(page, {"name": "Cloud"}).text
    bot = project.memberships.get(user__is_bot=True)
    second = token_on(browser.post(f"{page}{bot.pk}/token/"))
    assert (authenticate(first), authenticate(second).user) == (None, bot.user)
    assert browser.post(f"{page}{lead.memberships.get().pk}/token/").status_code == 404
    refused = browser.post(f"/p/shop/settings/members/{bot.pk}/", {"role": "lead"})
    assert "only a person can be a lead" in refused.text
    browser.post(f"/p/shop/settings/members/{bot.pk}/remove/")
    assert authenticate(second) is None
