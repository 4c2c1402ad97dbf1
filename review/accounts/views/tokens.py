"""One's own tokens."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from memory_app.teams.tokens import create_token
from review.pages.access import signed_in_user
from review.pages.responses import form_page, posted
from review.team.forms import TokenForm


@never_cache
@login_required
def tokens(request: HttpRequest) -> HttpResponse:
    """A new token is in this answer alone: a redirect would have to store it."""
    user, secret = signed_in_user(request), None
    form = TokenForm(user, posted(request))
    if form.is_valid():
        chosen = form.cleaned_data
        secret = create_token(
            user,
            chosen["name"],
            scope=chosen["scope"],
            project=chosen["project"],
            expires_at=form.expiry(),
        )
        form = TokenForm(user, None)
    kept = user.tokens.filter(revoked_at=None).select_related("project").order_by("-pk")
    return form_page(request, "accounts/tokens.html", form, tokens=kept, secret=secret)


@require_POST
@login_required
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    own = signed_in_user(request).tokens
    token = get_object_or_404(own, pk=pk)
    own.filter(pk=pk, revoked_at=None).update(revoked_at=timezone.now())
    messages.success(request, f"“{token}” is revoked.")
    return redirect("tokens")
