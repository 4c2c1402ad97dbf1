"""The admin's page that chooses who reads the sessions, and tests the choice."""

from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from django.views.decorators.http import require_http_methods, require_POST

from memory_app.common.plurals import count
from memory_app.distill.llm import probe
from memory_app.distill.llm.backend import Settings
from memory_app.distill.llm.configuration import set_by_variables
from memory_app.distill.llm.errors import Misconfigured, ModelError
from memory_app.pipeline.choosing import CurrentModel, current_model, metered
from memory_app.pipeline.ledger import CapReached
from memory_app.pipeline.model_state import model_state
from memory_app.pipeline.models import ModelCall, ModelChoice
from memory_app.pipeline.providers import PROVIDERS, store_choice, stored_choice
from memory_app.pipeline.sessions import estimates, leases, rereading
from review.pages.access import admin_view, signed_in_user
from review.pages.repeats import repeatable
from review.pages.responses import form_page, posted
from review.sessions.model_form import ModelChoiceForm

TRIAL = "model_trial"  # in the browser's session, until the next page shows it
CALL_FAILED = (CapReached, Misconfigured, ModelError)


@repeatable
@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
@admin_view
def model_setup(request: HttpRequest) -> HttpResponse:
    offered = {name: provider for name, provider in PROVIDERS.items() if provider.is_available}
    stored = stored_choice()
    wanted = request.POST.get("provider") or request.GET.get("provider")
    name = wanted or (stored.provider if stored else "")
    chosen = name if name in offered else "anthropic"
    form = ModelChoiceForm(chosen, posted(request))
    if form.is_bound and name not in offered:
        form.add_error(None, "This server does not offer that provider.")
    elif form.is_bound and set_by_variables():
        form.add_error(None, "Nothing was changed, because environment variables set the model.")
    elif form.is_valid() and _choose(request, name, form):
        return redirect("model-setup")
    return form_page(
        request,
        "sessions/model_setup.html",
        form,
        providers=offered,
        chosen=chosen,
        stored=stored,
        by_variables=set_by_variables(),
        state=model_state(),
        trial=request.session.pop(TRIAL, None),
        invented=probe.SESSION,
        cap=settings.MEMORY_LLM_DAILY_TOKENS,
        **_outlook(),
    )


@sensitive_variables()
def _choose(request: HttpRequest, name: str, form: ModelChoiceForm) -> bool:
    """Nothing is stored unless the model answers, so a typing mistake stops no worker."""
    try:
        chosen = form.settings()
        _try(request, chosen)
    except CALL_FAILED as error:
        again = " Paste the key again with your next try." if form.data.get("api_key") else ""
        form.add_error(None, f"The test failed, and nothing was changed. {error}{again}")
        return False
    store_choice(name, chosen, signed_in_user(request))
    if form.provider.program:
        rereading.stop()  # they may be other people's
    leases.retry_all()
    messages.success(request, f"{chosen.model} reads the sessions from now on.")
    return True


def _try(request: HttpRequest, chosen: Settings) -> None:
    result = probe.probe(metered(chosen, ModelCall.Purpose.TEST))
    shown = ("statement", "reason", "kind", "topic", "quote")
    card = {name: getattr(result.draft, name) for name in shown} if result.draft else None
    request.session[TRIAL] = {"card": card, "seconds": result.seconds}


def _working_model() -> CurrentModel | None:
    with suppress(Misconfigured):
        return current_model()
    return None


def _outlook() -> dict[str, object]:
    """What the model will cost, and what it could read again."""
    current = _working_model()
    if current is None:
        return {"use": estimates.typical_use()}
    earlier = rereading.readable_by(current)
    return {
        "current": current,
        "use": estimates.typical_use(current.only_for),
        "earlier": earlier.count(),
        "earlier_tokens": estimates.tokens_to_read(earlier),
        "rereading": rereading.waiting().count(),
    }


@repeatable
@require_POST
@admin_view
def try_model(request: HttpRequest) -> HttpResponse:
    try:
        if (current := current_model()) is None:
            raise Misconfigured("No model is configured. Choose one first.")
        _try(request, current.settings)
    except CALL_FAILED as error:
        messages.error(request, str(error))
    return redirect("model-setup")


@require_POST
@admin_view
def remove_model(request: HttpRequest) -> HttpResponse:
    ModelChoice.objects.all().delete()
    if not set_by_variables():
        rereading.stop()
        leases.retry_all()
    messages.success(request, "The chosen model and its key are removed.")
    return redirect("model-setup")


@require_POST
@admin_view
def read_again(request: HttpRequest) -> HttpResponse:
    if "stop" in request.POST:
        rereading.stop()
        messages.success(request, "Stopped. The cards that were found so far stay.")
    elif current := _working_model():
        sessions = count(rereading.start(current), "earlier session")
        messages.success(request, f"{sessions} will be read again, newest first.")
    else:
        messages.error(request, "Choose a model first.")
    return redirect("model-setup")
