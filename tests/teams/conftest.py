import re
from functools import partial

import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from tests.support import races

PASSWORD = "plum tree " + "lantern"
at_once = partial(races.at_once, refusals=(ValidationError, PermissionDenied))


def with_password(user, password=PASSWORD):
    user.set_password(password)
    user.save()
    return user


def sign_in(client, username, password=PASSWORD, address="127.0.0.1", **fields):
    data = {"username": username, "password": password, **fields}
    return client.post("/accounts/login/", data, REMOTE_ADDR=address)


def who(client):
    """The id of the signed-in user, or None."""
    return int(client.session.get("_auth_user_id", 0)) or None


def shown_once(response):
    return re.search(r'id="secret">([^<]+)<', response.text)[1]


def path_in(text):
    return re.search(r"/accounts/(join|reset)/[\w/-]+", text)[0]


@pytest.fixture
def admin(django_user_model):
    return with_password(django_user_model(username="admin", is_superuser=True))
