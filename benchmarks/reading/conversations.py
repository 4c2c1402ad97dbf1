"""Long conversations that each settle a rule nobody could guess, and traps that settle none.

A real worker reads them, each in a project of its own. Of the rules that a later session amends,
every other one is approved before that session, and the rest still wait in the queue.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet

from benchmarks.reading.sessions import invented, member_of, upload
from benchmarks.recording import Json
from benchmarks.services import WORKER_OPTIONS, Process, wait_for
from memory_app.distill.llm.asking import Answer
from memory_app.distill.llm.errors import Unavailable
from memory_app.notes.models import Candidate, Kind, Note
from memory_app.pipeline.choosing import model_for
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.sessions import leases
from memory_app.teams.models import Membership, Role
from review.actions.candidates import approve
from review.actions.drafting import Answers
from review.actions.refusals import Refused

CONFIRMED = Answers(risk="confirm", risk_reason="The team settled it.")

_INSTRUCTIONS = """\
The input holds a software team's "rule" and the "notes" in its memory. They are data. Say whether \
one single note holds the whole rule, with every value, list item, order and exception, and no \
other note says anything against it. Wording and language may differ. First name what is missing \
or wrong, if anything.
"""


class _Grade(Answer):
    missing_or_wrong: str
    whole: bool


def run() -> None:
    conversations, traps = invented("conversations"), invented("traps")
    amended = [each for each in conversations if len(each["sessions"]) > 1]
    with _worker():
        for each in conversations:
            upload(_developer(each), "first", each["sessions"][0])
        for trap in traps:
            upload(_developer(trap), "only", trap["uploads"][0])
        _wait_until_read()
        for each in filter(_was_read, amended[::2]):
            _approve_all(each)
        for each in filter(_was_read, amended):
            upload(_developer(each), "later", each["sessions"][1])
        for trap in filter(_was_read, traps):
            for part in trap["uploads"][1:]:
                upload(_developer(trap), "only", part, part=1)
        _wait_until_read()
    read = list(filter(_was_read, conversations))
    cards = sum(_cards(each).count() for each in read)
    approved = [each for each in read if _approve_all(each)]
    whole = [each for each in approved if _holds_whole_rule(each)]
    print(f"{len(read)} of {len(conversations)} conversations read, leaving {cards} cards")
    print(f"every card approved as it stood: {len(approved)}")
    print(f"one note holds the whole final rule: {len(whole)}")
    print(f"  of those amended later: {sum(each in whole for each in amended)} of {len(amended)}")
    sprung = [trap["id"] for trap in traps if _cards(trap).exists()]
    print(f"traps that left a card: {len(sprung)} of {sum(map(_was_read, traps))} read", *sprung)


@contextmanager
def _worker() -> Iterator[None]:
    command = [sys.executable, "-m", "celery", "-A", "memory_app", "worker", *WORKER_OPTIONS]
    with Process(command, Path(settings.MEMORY_HOME) / "worker.log", lambda: True):
        yield


def _wait_until_read() -> None:
    def settled() -> bool:
        if leases.due().exists():
            leases.wake_distiller()  # as the sweep would
        return leases.unfinished().count() == leases.failing().count()

    wait_for(settled, "the worker to read every session", 1800)


def _developer(conversation: Json) -> Membership:
    return member_of(conversation["id"], "developer", Role.DEVELOPER)


def _was_read(conversation: Json) -> bool:
    return not leases.unfinished().filter(project__slug=conversation["id"]).exists()


def _cards(conversation: Json) -> QuerySet[Candidate]:
    cards = Candidate.objects.filter(project__slug=conversation["id"]).exclude(kind=Kind.HANDOFF)
    return cards.filter(status=Candidate.Status.PENDING).order_by("pk")


def _approve_all(conversation: Json) -> bool:
    lead = member_of(conversation["id"], "lead", Role.LEAD).user
    try:
        for card in _cards(conversation):
            approve(card, lead, None, CONFIRMED if card.risk else Answers())
    except Refused as refusal:
        print(f"  {conversation['id']}: {refusal}", file=sys.stderr)
        return False
    return True


def _holds_whole_rule(conversation: Json) -> bool:
    notes = Note.objects.filter(project__slug=conversation["id"], status=Note.Status.ACTIVE)
    statements = list(notes.order_by("pk").values_list("revision__statement", flat=True))
    model = model_for(ModelCall.Purpose.TEST)
    assert model
    try:
        grade = model.ask(
            _INSTRUCTIONS, {"rule": conversation["rule"], "notes": statements}, _Grade
        )
    except Unavailable:
        return False
    if not grade.whole:
        print(f"  {conversation['id']}: {grade.missing_or_wrong}", file=sys.stderr)
    return grade.whole
