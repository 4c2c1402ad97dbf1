"""The page where an admin starts the organisation's rules, and names their keepers."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from memory_app.teams.models import Membership
from review.actions.organisation import exceptions
from review.organisation.keepers import name_keeper, possible_keepers
from review.pages.access import admin_view, enter_project, signed_in_user
from review.pages.responses import form_page


class KeeperForm(forms.Form):
    keeper = forms.ModelChoiceField(
        possible_keepers(), to_field_name="username", required=False, label="A project’s lead"
    )


@require_safe
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    return _page(request, KeeperForm())


@require_POST
@admin_view
def add_keeper(request: HttpRequest) -> HttpResponse:
    """With nobody named, the admin themself."""
    form, admin = KeeperForm(request.POST), signed_in_user(request)
    if not form.is_valid():
        return _page(request, form)
    keeper = form.cleaned_data["keeper"] or admin
    name_keeper(keeper, admin)
    messages.success(request, f"{keeper} keeps the organisation’s rules.")
    return redirect("organisation")


def _page(request: HttpRequest, form: KeeperForm) -> HttpResponse:
    user = signed_in_user(request)
    keepers = Membership.objects.filter(project__is_organisation=True).select_related("user")
    mine = keepers.filter(user=user).first()
    if not (mine or user.is_superuser):
        raise PermissionDenied("Only an admin, or a lead whom one has named, keeps these rules.")
    context: dict[str, object] = {"keepers": keepers.order_by("user__username")}
    if mine:
        enter_project(request, mine.project.slug)
        context["exceptions"] = [each for each in exceptions() if each.note and each.note.is_active]
        context["changes"] = mine.project.team_changes.select_related("actor")[:15]
    return form_page(request, "organisation/overview.html", form, **context)
