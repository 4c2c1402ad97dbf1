"""One round of agents and leads at work, and the record of what the server acknowledged."""

import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Self

from benchmarks.invented import Invented
from benchmarks.people import Decided, Lead, Tally
from benchmarks.setups import QUEUE, SLUG, Setup

AGENTS = 4
PATIENCE_SECONDS = 300
PAUSE_SECONDS = 0.2
# In SQL. The flood goes to the other project, where its cards are limited on purpose.
PROJECT = f"(SELECT id FROM teams_project WHERE slug = '{SLUG}')"


@dataclass
class Acknowledged:
    sessions: list[Invented] = field(default_factory=list)
    decisions: list[tuple[str, Decided]] = field(default_factory=list)  # with the lead's name


class Round:
    """Starts on entry. On exit, every upload has been acknowledged and the leads have finished."""

    def __init__(
        self, setup: Setup, leads: list[Lead], sessions: Sequence[Invented], record: Acknowledged
    ) -> None:
        self.setup, self.leads, self.sessions, self.record = setup, leads, sessions, record
        self.tally = Tally()
        self._pool = ThreadPoolExecutor(AGENTS + len(leads))
        self._jobs: list[Future[None]] = []
        self._deadline = time.monotonic() + PATIENCE_SECONDS

    def __enter__(self) -> Self:
        pending = f"notes_candidate WHERE status = 'pending' AND project_id = {PROJECT}"
        waiting = self.setup.product.count(pending)
        for lead in self.leads:
            self._jobs.append(self._pool.submit(self._review, lead, waiting))
        for number, session in enumerate(self.sessions):
            self._jobs.append(self._pool.submit(self._work, number, session))
        return self

    def __exit__(self, error_type: object, *error: object) -> None:
        if error_type:
            self._deadline = 0
        self._pool.shutdown()
        if not error_type:
            for job in self._jobs:
                job.result()

    def wait_for(self, share: float) -> None:
        """Until about this share of the sessions has arrived."""
        self._jobs[len(self.leads) + int(share * len(self.sessions))].result()

    def _work(self, number: int, session: Invented) -> None:
        """Like the hook, it sends an upload again until it is acknowledged, and never after."""
        agent = self.setup.agent(number)
        self.tally.attempt("pull", partial(agent.pull, session=session.id))
        for part, body in enumerate(session.uploads()):
            agent.url = self.setup.url(number + part)
            while not self.tally.attempt("upload", partial(agent.upload, body)):
                self._pause()
        self.record.sessions.append(session)

    def _review(self, lead: Lead, cards: int) -> None:
        """Both leads start at the top card, so they race. Some cards stay for the next round."""
        random, made = Random(f"{lead.name} {self.sessions[0].id}"), 0
        lead.pages.clear()
        while made < max(cards // 3, 1):
            verb = random.choice(["approve", "approve", "reject"])
            if decided := self.tally.attempt("decision", partial(lead.decide, QUEUE, verb)):
                self.record.decisions.append((lead.name, decided))
                made += 1
            elif self.tally.attempt("queue", partial(self._is_empty, lead)):
                return
            else:
                self._pause()

    @staticmethod
    def _is_empty(lead: Lead) -> bool:
        return "/approve/" not in lead.open(QUEUE)

    def _pause(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError(f"The server kept failing: {self.tally.answers[-1]}")
        time.sleep(PAUSE_SECONDS)
