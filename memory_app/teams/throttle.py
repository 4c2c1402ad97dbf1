"""Slows the guessing of passwords. It counts in the database, so it needs no cache or broker."""

from datetime import timedelta

from django.db.models import Count, Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from memory_app.teams.models import Attempt

WINDOW = timedelta(minutes=15)
# The first limit is the lowest, so that one address cannot lock a person out everywhere.
PER_ACCOUNT_AND_ADDRESS = 5
PER_ACCOUNT = 25
PER_ADDRESS = 100


def may_try(request: HttpRequest, account: str) -> bool:
    """Count an attempt, before it is checked so that parallel ones see each other."""
    Attempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
    attempt = Attempt.objects.create(**_keys(request, account))
    same_account, same_address = Q(account=attempt.account), Q(address=attempt.address)
    counts = Attempt.objects.filter(same_account | same_address).aggregate(
        both=Count("pk", filter=same_account & same_address),
        accounts=Count("pk", filter=same_account),
        addresses=Count("pk", filter=same_address),
    )
    if (
        counts["both"] > PER_ACCOUNT_AND_ADDRESS
        or counts["accounts"] > PER_ACCOUNT
        or counts["addresses"] > PER_ADDRESS
    ):
        attempt.delete()  # waiting out the window must always work
        return False
    return True


def forgive(request: HttpRequest, account: str) -> None:
    Attempt.objects.filter(**_keys(request, account)).delete()


def _keys(request: HttpRequest, account: str) -> dict[str, str]:
    """Digests, because people type their password in the username field."""
    plain = {"account": account.casefold(), "address": request.META.get("REMOTE_ADDR", "")}
    return {
        name: salted_hmac(__name__, value, algorithm="sha256").hexdigest()
        for name, value in plain.items()
    }
