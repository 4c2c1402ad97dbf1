"""A decision shows in the next pull from any real web process, each with caches of its own."""

import json
from urllib.request import Request, urlopen

import pytest

from benchmarks.services import HOST, free_port
from tests.recall.helpers import PNPM

pytestmark = pytest.mark.services

PRELUDE = """
from memory_app.notes.models import Note
from memory_app.teams.models import Project, User
from review.actions import notes
project, lead = Project.objects.get(), User.objects.get(username="lead")
"""


def test_a_revoked_note_is_gone_from_the_next_answer_of_every_process(either_product):
    product = either_product
    product.run("migrate")
    product.run("add-project", "shop")
    product.run("add-member", "shop", "lead", "--role", "lead")
    headers = {"Authorization": f"Bearer {product.run('add-token', 'lead')}"}
    ports = [free_port() for _ in range(3)]
    for port in ports:
        product.web(port)

    def decide(code):
        product.run("shell", "-c", PRELUDE + code)

    def answers(route):
        for port in ports:
            url = f"http://{HOST}:{port}/api/v1/projects/shop/{route}"
            with urlopen(Request(url, headers=headers)) as response:
                yield response.read().decode()

    routes = ["memory", "memory?task=install+packages+with+pnpm", "search?q=pnpm"]
    assert not any(PNPM in text for route in routes for text in answers(route))
    decide(f"notes.write(project, lead, {{'statement': {PNPM!r}}})")
    assert all(PNPM in text for route in routes for text in answers(route))
    decide("notes.archive(Note.objects.get(), lead, wrong=True)")
    assert not any(PNPM in text for route in routes for text in answers(route))
    told = [json.loads(text)["notices"] for text in answers("memory?format=json&session=s1")]
    assert [PNPM in notice for notice in told] == [True, False, False]
