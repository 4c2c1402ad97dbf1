"""Finding and creating people, and the links at which they set a password."""

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db.models import F
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from memory_app.teams.models import User


def find_user(username: str) -> User | None:
    """Names that differ only in case are one person."""
    if not username.isprintable():
        return None
    return User.objects.filter(username__iexact=User.normalize_username(username)).first()


def user_named(username: str) -> User:
    if user := find_user(username):
        return user
    raise ValidationError(f"There is no user {username!r}. `memory-app add-member` creates one.")


def create_user(username: str, *, is_bot: bool = False) -> User:
    user = User(username=username, is_bot=is_bot)
    user.set_unusable_password()
    user.full_clean()
    user.save()
    return user


class PasswordTokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: User, timestamp: int) -> str:
        voided = user.password_links  # at 0 the hash is Django's own, which older links carry
        return super()._make_hash_value(user, timestamp) + (f":{voided}" if voided else "")


password_tokens = PasswordTokens()


def void_password_links(user: User) -> None:
    User.objects.filter(pk=user.pk).update(password_links=F("password_links") + 1)
    user.refresh_from_db(fields=["password_links"])


def password_link(user: User) -> str:
    """A path that works for three days, until the user signs in or their links are voided."""
    if user.is_bot:
        raise ValidationError(f"{user.username} is a bot, and cannot sign in.")
    key = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[key, password_tokens.make_token(user)])


def new_password_link(user: User) -> str:
    """In place of any earlier one, which may have gone astray."""
    void_password_links(user)
    return password_link(user)
