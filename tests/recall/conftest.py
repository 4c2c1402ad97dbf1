from functools import cache

import pytest

from memory_app.capture.models import Event, Session


def _asking(route, with_token, default_user):
    with_token = cache(with_token)

    def ask(user=default_user, slug="shop", **query):
        response = with_token(user).get(f"/api/v1/projects/{slug}/{route}", query)
        assert response.status_code == 200, response.content
        return response.json()

    return ask


@pytest.fixture
def pull(with_token, developer):
    """pull(**query) -> the JSON answer, with `ids` for the notes in it."""
    ask = _asking("memory", with_token, developer)

    def pull(*arguments, **query):
        answer = ask(*arguments, format="json", **query)
        return answer | {"ids": [note["id"] for note in answer["notes"]]}

    return pull


@pytest.fixture
def search(with_token, developer):
    ask = _asking("search", with_token, developer)

    def search(q, *arguments, **query):
        answer = ask(*arguments, q=q, **query)
        return answer | {"ids": [item["id"] for item in answer["items"]]}

    return search


@pytest.fixture
def talk(project, developer):
    """talk("text", ...) -> a stored session with one human turn for each text."""

    def talk(*texts, user=developer, id="s1", **fields):
        session = Session.objects.create(project=project, user=user, agent="codex", external_id=id)
        for position, text in enumerate(texts, 1):
            Event.objects.create(
                session=session,
                project=project,
                position=position,
                external_id=str(position),
                text=text,
                **{"role": "human", **fields},
            )
        return session

    return talk
