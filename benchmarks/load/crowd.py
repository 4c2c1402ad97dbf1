"""Agents that never pause, and two leads who take a second over each card."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, cycle, takewhile
from random import Random

from benchmarks import invented
from benchmarks.people import Agent, Lead, Tally
from benchmarks.setups import QUEUE, Setup
from benchmarks.speed import recall_text


def crowd(setup: Setup, leads: list[Lead], agents: int, seconds: float, seed: int) -> Tally:
    tally, deadline = Tally(), time.monotonic() + seconds

    def numbers(start: int = 0, step: int = 1) -> Iterator[int]:
        return takewhile(lambda _: time.monotonic() < deadline, count(start, step))

    def work(place: int) -> None:
        for number in numbers(place, agents):
            _have_session(setup.agent(place), invented.session(seed, number), tally)

    def review(lead: Lead) -> None:
        for _, verb in zip(numbers(), cycle(["approve", "approve", "reject"])):
            tally.attempt("decision", partial(_decide, lead, verb))
            time.sleep(1)

    with ThreadPoolExecutor(agents + len(leads)) as pool:
        jobs = [pool.submit(work, place) for place in range(agents)]
        for job in jobs + [pool.submit(review, lead) for lead in leads]:
            job.result()
    return tally


def _decide(lead: Lead, verb: str) -> None:
    assert lead.decide(QUEUE, verb), "The queue ran out of cards."


def _have_session(agent: Agent, session: invented.Invented, tally: Tally) -> None:
    task = recall_text.query(Random(session.id))
    tally.attempt("pull", partial(agent.pull, session=session.id))
    tally.attempt("prompt", partial(agent.pull, session=session.id, moment="prompt", task=task))
    for body in session.uploads():
        tally.attempt("upload", partial(agent.upload, body))
