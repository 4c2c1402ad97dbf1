"""What can be posted to a card. Its one form goes to a different verb with each button."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from memory_app.notes.models import Candidate
from memory_app.teams.models import Membership, User
from review.actions import candidates as actions
from review.actions.refusals import Refused
from review.desk import discussion
from review.desk.card import Card
from review.desk.editing import discard_edit, editor_for, keep_edit
from review.desk.forms import CardForm, CommentForm, QuestionForm, RejectForm
from review.desk.preview import preview
from review.desk.views.queue import candidate_for, card_list_for, next_card, show_desk
from review.pages.access import View, developer_view
from review.pages.decision_form import DecisionForm
from review.pages.note_form import link_as_chosen
from review.pages.repeats import repeatable
from review.pages.responses import wants_part

ANSWER_WITHIN_DAYS = 3


@dataclass(frozen=True)
class CardRequest:
    request: HttpRequest
    member: Membership
    card: Candidate
    editor: CardForm

    @property
    def user(self) -> User:
        return self.member.user

    def back_to_card(self, **query: str) -> HttpResponse:
        listed = card_list_for(self.request, self.member).url_of(self.card)
        separator = "&" if "?" in listed else "?"
        return HttpResponseRedirect(listed + separator + urlencode(query) if query else listed)


Verb = Callable[[CardRequest, Any], HttpResponse | None]


def card_verb(form_class: type[DecisionForm] = DecisionForm) -> Callable[[Verb], View]:
    """A view for a function that is given the post and its valid form.

    Unless the function answers, the next card follows. Whatever happens, an edit is kept.
    """

    def decorate(verb: Verb) -> View:
        @developer_view
        @require_POST
        @wraps(verb)
        def view(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
            candidate, card_list = candidate_for(member, public_id), card_list_for(request, member)
            post = CardRequest(request, member, candidate, editor_for(candidate, request.POST))
            form = post.editor if form_class is CardForm else form_class(request.POST)
            answers: list[HttpResponse | None] = []
            done = form.decide(lambda: answers.append(verb(post, form)), seen=candidate)
            keep_edit(candidate, member.user, post.editor)
            if done:
                return answers[0] or next_card(request, member, card_list)
            card = Card(candidate_for(member, public_id), member, posted=(verb.__name__, form))
            return show_desk(request, card_list, card, form.status)

        return view

    return decorate


@card_verb(CardForm)
def approve(post: CardRequest, form: CardForm) -> None:
    if note := post.card.target_note:
        form.require_as_seen(note)
    decision = actions.approve(post.card, post.user, form.edits, form.answers)
    link_as_chosen(decision, post.member, form)


@card_verb(CardForm)
def merge(post: CardRequest, form: CardForm) -> None:
    note = form.chosen_note()
    decision = actions.merge(post.card, note, post.user, form.merge_edits, form.answers)
    link_as_chosen(decision, post.member, form)


@card_verb(CardForm)
def supersede(post: CardRequest, form: CardForm) -> None:
    decision = actions.supersede(post.card, form.chosen_note(), post.user, form.edits, form.answers)
    link_as_chosen(decision, post.member, form)


@card_verb(RejectForm)
def reject(post: CardRequest, form: RejectForm) -> None:
    actions.reject(post.card, post.user, form.full_reason(post.editor), form.answers)


@card_verb()
def snooze(post: CardRequest, form: DecisionForm) -> None:
    actions.snooze(post.card, post.user)


@card_verb(QuestionForm)
def ask(post: CardRequest, form: QuestionForm) -> None:
    question = form.words()
    with transaction.atomic():
        actions.snooze(post.card, post.user, ANSWER_WITHIN_DAYS, f"Asked its author: {question}")
        discussion.comment(post.card, post.user, question, awaits_answer=True)


@card_verb()
def restore(post: CardRequest, form: DecisionForm) -> None:
    actions.reopen(post.card, post.user)


@card_verb()
def withdraw(post: CardRequest, form: DecisionForm) -> None:
    actions.withdraw(post.card, post.user)


@card_verb(CommentForm)
def comment(post: CardRequest, form: CommentForm) -> HttpResponse:
    discussion.comment(post.card, post.user, form.cleaned_data["text"])
    return post.back_to_card()


@card_verb()
def vouch(post: CardRequest, form: DecisionForm) -> None:
    discussion.vouch(post.card, post.user)


@card_verb(CardForm)
def reword(post: CardRequest, form: CardForm) -> None:
    data = form.cleaned_data
    discussion.reword(post.card, post.user, data["statement"], data["reason"])


@card_verb()
def find(post: CardRequest, form: DecisionForm) -> HttpResponse:
    """Look for another note to merge into or supersede."""
    verb = "supersede" if form.data.get("for") == "supersede" else "merge"
    return post.back_to_card(**{"for": verb, "note": form.data.get(f"find_to_{verb}", "")[:200]})


@card_verb(CardForm)
def start_routing(post: CardRequest, form: CardForm) -> HttpResponse:
    url = reverse("route", args=[post.member.project.slug, post.card.public_id])
    if wants_part(post.request):  # that page is no part of the desk
        return HttpResponseClientRedirect(url)
    return HttpResponseRedirect(url)


@developer_view
@require_POST
def discard(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    """Go back to the card's own wording."""
    candidate = candidate_for(member, public_id)
    discard_edit(candidate, member.user)
    return HttpResponseRedirect(card_list_for(request, member).url_of(candidate))


@repeatable
@developer_view
@require_POST
def effect(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    """Sent as the person types: keep their edit, and show what it would publish."""
    candidate = candidate_for(member, public_id)
    form, verb = editor_for(candidate, request.POST), request.POST.get("verb", "")
    valid = form.is_valid()
    keep_edit(candidate, member.user, form)
    if not valid:
        return HttpResponse(status=204)
    try:
        note = form.chosen_note() if verb in ("merge", "supersede") else None
    except (Refused, ValidationError):
        note = None
    edits = form.merge_edits if note and verb == "merge" else form.edits
    shown = {"preview": preview(candidate, verb, note, edits), "member": member}
    return render(request, "desk/effect.html", shown)
