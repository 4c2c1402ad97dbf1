"""The admin's purge: where the string is, then its erasure. No project's text is shown."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from memory_app.common.plurals import count
from review.operations.forms import PurgeForm
from review.operations.models import Purge
from review.operations.purge.purging import out_of_reach, preview, purge
from review.pages.access import admin_view, signed_in_user
from review.pages.responses import form_page, posted


@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
@admin_view
def purge_page(request: HttpRequest) -> HttpResponse:
    form = PurgeForm(posted(request))
    leak = form.cleaned_data["string"] if form.is_valid() else None
    if leak and "confirm" in request.POST:
        outcome = purge(leak, signed_in_user(request))
        messages.success(request, f"Purged {count(outcome.record.total, 'row')}.")
        for reason in outcome.unfinished:
            messages.error(request, f"{reason} Purge the string again.")
        return redirect("admin-purge")
    return form_page(
        request,
        "operations/purge.html",
        form,
        preview=leak and preview(leak),
        out_of_reach=out_of_reach(),
        purges=Purge.objects.select_related("actor"),
    )
