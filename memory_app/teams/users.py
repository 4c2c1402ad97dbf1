"""Finding and creating people, and the links at which they set a password."""

from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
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


def create_user(username: str) -> User:
    user = User(username=username)
    user.set_unusable_password()
    user.full_clean()
    user.save()
    return user


def password_link(user: User) -> str:
    """A path that works for three days, until the user signs in or their password changes."""
    key = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[key, default_token_generator.make_token(user)])
