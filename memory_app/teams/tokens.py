"""Personal tokens: shown once, kept as a digest."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from memory_app.side_writes import try_write
from memory_app.teams.joined import Joined
from memory_app.teams.models import Membership, Project, Token, User

PREFIX = "mem_"
LAST_USE_PRECISION = timedelta(minutes=1)  # so that a busy token costs no write per request
_UNREVOKED = Joined(
    Token, "user", User, "own.digest = %s AND own.revoked_at IS NULL AND parent.is_active"
)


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


def working_tokens(member: Membership) -> QuerySet[Token]:
    """Those of this person's tokens that reach this project now."""
    return member.user.tokens.filter(
        Q(project=None) | Q(project=member.project),
        Q(expires_at=None) | Q(expires_at__gt=timezone.now()),
        revoked_at=None,
    )


def authenticate(secret: str) -> Token | None:
    now = timezone.now()
    token = _UNREVOKED.first([digest(secret)])
    if token is None or token.expired:
        return None
    if not token.last_used_at or now - token.last_used_at > LAST_USE_PRECISION:
        try_write(lambda: Token.objects.filter(pk=token.pk).update(last_used_at=now))
    return token
