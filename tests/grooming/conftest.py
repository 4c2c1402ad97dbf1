from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory_app.recall.pulls import PullOptions, pull
from memory_app.recall.receipts import Caller
from memory_app.text.strings import fingerprint
from review.actions import links
from review.actions.drafting import Answers
from review.grooming.gathering import gather
from tests.actions.helpers import fresh


def days_on(days):
    return time_machine.travel(timezone.now() + timedelta(days=days))


@pytest.fixture
def gathered(project):
    """gathered("kind") gathers, and returns the open findings of that kind, or of any."""

    def gathered(kind=None):
        project.refresh_from_db()
        gather(project)
        found = project.findings.open().with_notes().order_by("pk")
        return list(found.filter(kind=kind) if kind else found)

    return gathered


@pytest.fixture
def served(project, lead):
    """served(paths...) -> the memory file that an agent gets now."""
    return lambda *paths: (
        pull(project.memberships.get(user=lead), Caller(), PullOptions(paths=paths)).text
    )


@pytest.fixture
def rivals(project, write, lead):
    """Two live notes at odds, the newer second. A lead took back that both hold."""
    old = write("Use pnpm to install packages.", topic="packages/pnpm")
    new = write("Never use pnpm to install packages.", answers=Answers(both_hold="For now."))
    links.unlink(project.memberships.get(user=lead), new.links.get())
    return fresh(old), fresh(new)


@pytest.fixture
def refer(project):
    def refer(statement, file="AGENTS.md", paths=()):
        return project.references.create(
            file=file,
            line=3,
            statement=statement,
            paths=list(paths),
            fingerprint=fingerprint(statement),
        )

    return refer


@pytest.fixture
def post(signed_in, lead):
    """post(finding or step, "verb", **fields), with the versions that its notes were read at."""

    def post(place, verb, by=lead, **fields):
        finding = getattr(place, "finding", place)
        seen = {"version": finding.note.version}
        if finding.other:
            seen["other_version"] = finding.other.version
        return signed_in(by).post(f"{place.get_absolute_url()}{verb}/", seen | fields)

    return post
