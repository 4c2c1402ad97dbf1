"""Personal tokens: shown once, kept as a digest."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from memory_app.teams.models import Project, Token, User

PREFIX = "mem_"
LAST_USE_PRECISION = timedelta(minutes=1)  # so that a busy token costs no write per request


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(
    user: User,
    name: str = "Command line",
    *,
    scope: str = Token.Scope.WRITE,
    project: Project | None = None,
    expires_at: datetime | None = None,
) -> str:
    secret = PREFIX + secrets.token_urlsafe(32)
    user.tokens.create(
        name=name, digest=digest(secret), scope=scope, project=project, expires_at=expires_at
    )
    return secret


def authenticate(secret: str) -> Token | None:
    now = timezone.now()
    usable = Token.objects.select_related("user").filter(
        Q(expires_at=None) | Q(expires_at__gt=now), revoked_at=None, user__is_active=True
    )
    token = usable.filter(digest=digest(secret)).first()
    if token and (not token.last_used_at or now - token.last_used_at > LAST_USE_PRECISION):
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token
