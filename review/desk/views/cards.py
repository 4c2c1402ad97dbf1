"""What can be posted to a card. Each verb is an ordinary form; success leads to the next card."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from memory_app.notes.models import Candidate
from memory_app.teams.models import Membership
from review.actions import candidates as actions
from review.desk import discussion
from review.desk.card import Card, card_form, effect_for
from review.desk.forms import AgainstNoteForm, CommentForm, QuestionForm, RejectForm, RewordForm
from review.desk.views.queue import candidate_for, card_list_for, show_desk
from review.pages.access import View, developer_view
from review.pages.decision_form import DecisionForm
from review.pages.note_form import ContentForm, link_as_chosen
from review.pages.responses import onward

Verb = Callable[[Candidate, Membership, Any], object]
ANSWER_WITHIN_DAYS = 3


def card_verb(verb: Verb) -> View:
    """A view for a function that is given the candidate, the member, and the valid form."""

    @developer_view
    @require_POST
    @wraps(verb)
    def view(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
        candidate, card_list = candidate_for(member, public_id), card_list_for(request, member)
        form: DecisionForm = card_form(verb.__name__, candidate, request.POST)
        if form.decide(lambda: verb(candidate, member, form), seen=candidate):
            return onward(request, card_list.url)
        card = Card(candidate_for(member, public_id), member, posted=(verb.__name__, form))
        return show_desk(request, card_list, card, form.status)

    return view


@card_verb
def approve(candidate: Candidate, member: Membership, form: ContentForm) -> None:
    if note := candidate.target_note:
        form.require_as_seen(note)
    decision = actions.approve(candidate, member.user, form.edits, form.answers)
    link_as_chosen(decision, member, form)


@card_verb
def merge(candidate: Candidate, member: Membership, form: AgainstNoteForm) -> None:
    actions.merge(candidate, form.note_as_seen, member.user, form.edits, form.answers)


@card_verb
def supersede(candidate: Candidate, member: Membership, form: AgainstNoteForm) -> None:
    actions.supersede(candidate, form.note_as_seen, member.user, form.edits, form.answers)


@card_verb
def reject(candidate: Candidate, member: Membership, form: RejectForm) -> None:
    actions.reject(candidate, member.user, form.full_reason, form.answers)


@card_verb
def snooze(candidate: Candidate, member: Membership, form: DecisionForm) -> None:
    actions.snooze(candidate, member.user)


@card_verb
def ask(candidate: Candidate, member: Membership, form: QuestionForm) -> None:
    question = form.cleaned_data["text"]
    with transaction.atomic():
        actions.snooze(candidate, member.user, ANSWER_WITHIN_DAYS, f"Asked its author: {question}")
        discussion.comment(candidate, member.user, question, awaits_answer=True)


@card_verb
def restore(candidate: Candidate, member: Membership, form: DecisionForm) -> None:
    actions.reopen(candidate, member.user)


@card_verb
def withdraw(candidate: Candidate, member: Membership, form: DecisionForm) -> None:
    actions.withdraw(candidate, member.user)


@card_verb
def comment(candidate: Candidate, member: Membership, form: CommentForm) -> None:
    discussion.comment(candidate, member.user, form.cleaned_data["text"])


@card_verb
def vouch(candidate: Candidate, member: Membership, form: DecisionForm) -> None:
    discussion.vouch(candidate, member.user)


@card_verb
def reword(candidate: Candidate, member: Membership, form: RewordForm) -> None:
    data = form.cleaned_data
    discussion.reword(candidate, member.user, data["statement"], data["reason"])


@developer_view
@require_POST
def effect(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    """What approval would do with the edits typed so far. It changes nothing."""
    candidate = candidate_for(member, public_id)
    form = card_form("approve", candidate, request.POST)
    if not form.is_valid():
        return HttpResponse(status=204)
    try:
        draft = actions.draft_for(candidate, form.edits)
    except ValidationError:
        return HttpResponse(status=204)
    return render(request, "desk/effect.html", {"effect": effect_for(candidate, draft)})
