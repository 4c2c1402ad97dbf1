"""The line that connects a developer's agents, and whether it has worked."""

import shlex

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from memory_app.teams.models import Membership
from memory_app.teams.tokens import create_token, working_tokens
from review.pages.access import member_view
from review.pages.responses import page_or_part


@member_view
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def connect(request: HttpRequest, member: Membership) -> HttpResponse:
    line = None
    if request.method == "POST":
        line = _line(member, create_token(member.user, "Made on the Connect page"))
    tokens = working_tokens(member)
    has_worked = member.last_pull_at and (member.last_upload_at or not member.can_propose)
    context: dict[str, object] = {
        "member": member,
        "line": line,
        # A token that has never been used is on no machine yet.
        "connected": has_worked and tokens.exclude(last_used_at=None).exists(),
        "no_token_works": member.last_pull_at and not tokens.exists(),
        "remotes": member.project.remotes.all(),
        "address": settings.MEMORY_PUBLIC_URL,
    }
    return page_or_part(request, "sessions/connect.html", "progress", context)


def _line(member: Membership, token: str) -> str:
    url = settings.MEMORY_PUBLIC_URL
    # With a remote to check, pasting the line in the wrong repository connects nothing.
    project = [] if member.project.remotes.exists() else [f"--project={member.project.slug}"]
    return (
        "(trap 'rm -f memory.pyz' EXIT INT; "
        f"curl -fsSo memory.pyz {shlex.quote(f'{url}/memory.pyz')} && MEMORY_TOKEN={token} "
        f"python3 memory.pyz connect {shlex.join([url, *project])})"
    )
