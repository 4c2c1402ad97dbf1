"""The simulated reviewer of `benchmarks.learning`."""

import json
import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean, stdev

from django.db import transaction

from memory_app.notes.models import Candidate
from memory_app.pipeline.queue.upkeep import relearn
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.pipeline.sessions.uploads import receive
from memory_app.teams.models import Membership, Project, Role, User
from memory_app.transcripts.events import Event, Session
from review.actions.candidates import approve, reject
from review.actions.drafting import Answers

ANSWERS = Answers(risk="overrule", risk_reason="Simulated.", both_hold="Simulated.")


def _average_precision(wanted: list[bool]) -> float:
    hits = [mean(wanted[:place]) for place, hit in enumerate(wanted, 1) if hit]
    return mean(hits) if hits else 0


MEASURES: dict[str, Callable[[list[bool]], float]] = {
    "precision of the first 10": lambda wanted: mean(wanted[:10]),
    "precision of the first 20": lambda wanted: mean(wanted[:20]),
    "average precision": _average_precision,
}


def replay(data: Path, splits: int) -> None:
    lead = Membership.objects.create(
        project=Project.objects.create(slug="replay"),
        user=User.objects.create_user("reviewer"),
        role=Role.LEAD,
    )
    wanted = _distill(data, lead)
    print(f"{len(wanted)} cards, {sum(wanted.values())} of them from a durable turn")
    orders = [_split(lead, wanted, seed) for seed in range(splits)]
    for name, measure in MEASURES.items():
        before, after = ([measure(order[side]) for order in orders] for side in (0, 1))
        gains = [new - old for old, new in zip(before, after, strict=True)]
        print(
            f"{name}: {mean(before):.3f} -> {mean(after):.3f} (sd of the gain {stdev(gains):.3f}; "
            f"up in {sum(g > 0 for g in gains)}, down in {sum(g < 0 for g in gains)} of {splits})"
        )


def _distill(data: Path, member: Membership) -> dict[int, bool]:
    """For each standing card, whether a turn that it quotes is labelled durable."""
    with (data / "turns.jsonl").open(encoding="utf-8-sig") as file:
        rows = [json.loads(line) for line in file if line.strip()]
    labels = {str(row["id"]): row["label"] for row in rows}
    sessions: dict[str, list[Event]] = defaultdict(list)
    for row in rows:
        sessions[row["source"]] += [
            Event(f"before-{row['id']}", "assistant", row.get("previous_assistant") or ""),
            Event(str(row["id"]), "human", row["text"]),
        ]
    for source, events in sessions.items():
        receive(member, Session("replay", source, ended=True, events=events), backfill=True)
    distill_due()
    wanted = {}
    for card in Candidate.objects.filter(status="pending").exclude(kind="workaround"):
        quoted = card.evidence.values_list("event__external_id", flat=True)
        if found := {labels.get(str(turn), "unclear") for turn in quoted} - {"unclear"}:
            wanted[card.pk] = "durable" in found
    return wanted


@transaction.atomic
def _split(lead: Membership, wanted: dict[int, bool], seed: int) -> tuple[list[bool], list[bool]]:
    """The undecided cards in the queue's order, before and after the others are decided."""
    cards = Candidate.objects.filter(pk__in=wanted).order_by("pk")
    sessions = list(dict.fromkeys(cards.values_list("session", flat=True)))
    decided = random.Random(seed).sample(sessions, len(sessions) // 2)
    waiting = cards.exclude(session__in=decided)

    def order() -> list[bool]:
        return [wanted[card.pk] for card in waiting.order_by("-rank", "id")]

    before = order()
    for card in cards.filter(session__in=decided):
        if wanted[card.pk]:
            approve(card, lead.user, answers=ANSWERS)
        else:
            reject(card, lead.user, "Not durable.")
    relearn(lead.project)
    after = order()
    transaction.set_rollback(True)
    return before, after
