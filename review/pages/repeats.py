"""A form that is sent twice (a double click, a reload, Back) does its work once.

`{% csrf_token %}` gives each form that is drawn a random id. The first post with that id and
those values runs the view, and any later one gets a copy of its answer. A refused post is not
remembered, so it can be sent again. A post without an id, as from a script, always runs.

An answer may hold a new token or a sign-in cookie. It is therefore encrypted under a key made
from the post itself, which the server does not keep.
"""

import json
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable
from datetime import timedelta
from http import HTTPStatus
from typing import Any, TypeVar

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from review.pages.models import Submission

FORM_ID = "form_id"
LONGEST_WAIT_SECONDS = 15  # for the first post's answer; htmx gives up after 20
ABANDONED_AFTER = timedelta(minutes=5)  # a post with no answer by then died with its process
DOUBLE_CLICK = timedelta(seconds=10)  # a later repeat is told that it was one

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


def repeatable(view: View) -> View:
    """For a post that changes nothing, such as a preview, whose answer must be fresh each time."""
    view.repeatable = True  # type: ignore[attr-defined]
    return view


class OnceMiddleware:
    """List it before the session and CSRF middleware.

    It has to see the cookies that they set, and to answer a repeated sign-in before they refuse
    it for carrying the CSRF token that the first one replaced.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if first := getattr(request, "first_post", None):
            first.finish(response)
        return response

    def process_view(self, request: HttpRequest, view: object, *_: Any) -> HttpResponse | None:
        from_a_page = request.method == "POST" and settings.CSRF_COOKIE_NAME in request.COOKIES
        if not from_a_page or getattr(view, "repeatable", False) or FORM_ID not in request.POST:
            return None
        post, deadline = FormSubmission(request), time.monotonic() + LONGEST_WAIT_SECONDS
        while not post.claim():
            if earlier := post.record.exclude(answer=None).first():
                return post.answer_again(earlier)
            if time.monotonic() > deadline:
                return render(request, "pages/still_working.html", status=503)
            time.sleep(0.05)
            post.record.filter(answer=None, at__lt=timezone.now() - ABANDONED_AFTER).delete()
        request.first_post = post  # type: ignore[attr-defined]
        return None


class FormSubmission:
    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.session = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
        fields = [pair for pair in request.POST.lists() if pair[0] != "csrfmiddlewaretoken"]
        files = [(file.name, file.size) for _, some in request.FILES.lists() for file in some]
        content = json.dumps([request.get_full_path(), fields, files])
        self.digest = salted_hmac("submission", content, algorithm="sha256").hexdigest()
        key = salted_hmac("submission key", content, algorithm="sha256").digest()
        self.cipher = Fernet(urlsafe_b64encode(key))
        self.record = Submission.objects.filter(digest=self.digest)

    def claim(self) -> bool:
        """Of several like posts at once, one gets True."""
        try:
            with transaction.atomic():
                Submission.objects.create(digest=self.digest)
        except IntegrityError:
            return False
        return True

    def finish(self, response: HttpResponseBase) -> None:
        if not isinstance(response, HttpResponse) or not _was_accepted(response):
            self.record.delete()
            return
        signed_in = response.cookies.get(settings.SESSION_COOKIE_NAME)
        answer = {
            "sessions": [self.session, signed_in.value if signed_in else self.session],
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
            "text": response.text,
        }
        self.record.update(answer=self.cipher.encrypt(json.dumps(answer).encode()))

    def answer_again(self, earlier: Submission) -> HttpResponse | None:
        """None once that sign-in has ended: the answer is not for whoever uses the browser next."""
        answer = json.loads(self.cipher.decrypt(bytes(earlier.answer or b"")))
        if self.session not in answer["sessions"]:
            return None
        location = answer["headers"].get("Location")
        response = HttpResponseRedirect(location) if location else HttpResponse(answer["text"])
        response.status_code = answer["status"]
        for name, value in answer["headers"].items():
            response[name] = value
        for cookie in answer["cookies"]:
            response.cookies.load(cookie)
        if location and timezone.now() - earlier.at > DOUBLE_CLICK:
            messages.info(self.request, "You had sent that already, so it was not done again.")
        return response


def _was_accepted(response: HttpResponse) -> bool:
    sent_to_sign_in = response.get("Location", "").startswith(f"{reverse('login')}?next=")
    return response.status_code < HTTPStatus.BAD_REQUEST and not sent_to_sign_in


def forget_old_submissions() -> None:
    """An answer is repeated only within the sign-in that got it, so it is kept no longer."""
    lifetime = timedelta(seconds=settings.SESSION_COOKIE_AGE)
    Submission.objects.filter(at__lt=timezone.now() - lifetime).delete()
