"""The daily digest: an e-mail to each person, and a webhook message for each project."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from html import escape
from http.client import HTTPException
from urllib.request import Request, urlopen

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import timezone

from memory_app.teams.models import Project, User
from review.insights.models import Digest
from review.insights.waiting import Waiting, waiting_in

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
EVERYONE = "everyone"  # a row with this recipient records that the day's were all sent


def send_digests() -> None:
    """Send whatever of today's has not been sent. A failed one is tried at the next call."""
    wanted = settings.MEMORY_SENDS_EMAIL or settings.MEMORY_DIGEST_WEBHOOK_URL
    if not wanted or timezone.localtime().hour < settings.MEMORY_DIGEST_HOUR:
        return
    Digest.objects.filter(day__lt=timezone.localdate()).delete()
    if Digest.objects.filter(recipient=EVERYONE).exists():
        return
    sent = [_send_once(recipient, send) for recipient, send in _messages().items()]
    if all(sent):  # and so a card that arrives in the afternoon waits for tomorrow's
        Digest.objects.get_or_create(day=timezone.localdate(), recipient=EVERYONE)


def _messages() -> dict[str, Callable[[], None]]:
    messages: dict[str, Callable[[], None]] = {}
    by_user = defaultdict(list)
    for project in Project.objects.all():
        waiting = waiting_in(project)
        if waiting and settings.MEMORY_DIGEST_WEBHOOK_URL:
            messages[f"webhook {project.public_id}"] = partial(_post, project, waiting)
        for each in waiting:
            by_user[each.member.user].append(each)
    for user, theirs in by_user.items():
        if user.email and settings.MEMORY_SENDS_EMAIL:
            messages[f"user {user.pk}"] = partial(_mail, user, theirs)
    return messages


def _send_once(recipient: str, send: Callable[[], None]) -> bool:
    claim, ours = Digest.objects.get_or_create(day=timezone.localdate(), recipient=recipient)
    if not ours:
        return True
    try:
        send()
    except TimeoutError:
        logger.warning("The digest for %s got no answer. It may have arrived.", recipient)
    except (OSError, HTTPException, ValueError) as error:
        # The webhook's address is a secret, and these errors do not carry it.
        logger.warning("The digest for %s was not sent: %s", recipient, error)
        claim.delete()
        return False
    return True


def _mail(user: User, waiting: list[Waiting]) -> None:
    """The subject holds nothing that a person wrote, apart from projects' slugs."""
    subject = f"Waiting for you in {', '.join(each.member.project.slug for each in waiting)}"
    body = render_to_string("insights/digest.txt", {"waiting": waiting})
    send_mail(subject, body, None, [user.email])


def _post(project: Project, waiting: list[Waiting]) -> None:
    """The channel may have readers outside the project, so no statement goes to it."""
    lines = [f"Waiting in {project.slug}:"]
    lines += [f"• {_as_text(each.member.user.username)}: {each.summary}" for each in waiting]
    lines += dict.fromkeys(link for each in waiting for link in each.links)
    message = {"text": "\n".join(lines), "mrkdwn": False, "unfurl_links": False}
    request = Request(
        settings.MEMORY_DIGEST_WEBHOOK_URL,
        json.dumps(message).encode(),
        {"Content-Type": "application/json"},
    )
    urlopen(request, timeout=TIMEOUT_SECONDS).close()


def _as_text(name: str) -> str:
    """Slack reads <!channel> as a mention, and Mattermost a bare @channel."""
    return escape(name, quote=False).replace("@", "\N{FULLWIDTH COMMERCIAL AT}")
