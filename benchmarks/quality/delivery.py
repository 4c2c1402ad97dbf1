"""Which notes reach an agent when each task is played as a session.

The hooks' own code asks at the start, after a greeting, after the task, on touching each of its
paths, and after "continue".
"""

from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.quality import scoring
from benchmarks.quality.laptop import Checkout, checkouts
from benchmarks.quality.scoring import Row

GREETINGS = ["hi", "Hello!", "good morning", "hey, are you there?", "Hi, I have a task for you."]
FEW = 2


class Session(NamedTuple):
    at_start: list[str]
    for_task: list[str]  # at its prompt and its paths
    for_chatter: list[str]  # at the greeting and at "continue"

    @property
    def delivered(self) -> list[str]:
        return [*self.at_start, *self.for_task, *self.for_chatter]


def run(data: Path, *, predictions: bool) -> None:
    notes, tasks = scoring.notes_and_tasks(data)
    with checkouts(notes, tasks) as by_project:
        sessions = [_play(by_project[task["project"]], task, n) for n, task in enumerate(tasks)]
    if predictions:
        scoring.print_predictions(tasks, "delivered", [each.delivered for each in sessions])
        return
    for name, places in scoring.groups(tasks):
        print(f"{name}: {summary([tasks[n] for n in places], [sessions[n] for n in places])}")


def summary(tasks: list[Row], sessions: list[Session]) -> str:
    delivered = [session.delivered for session in sessions]
    idle = [len(ids) for task, ids in zip(tasks, delivered, strict=True) if not task["relevant"]]
    return (
        f"{scoring.recall(tasks, delivered)} of needed notes, in "
        f"{mean(map(len, delivered)):.1f} notes a session; "
        f"{sum(count <= FEW for count in idle)} of {len(idle)} tasks with no relevant note got at "
        f"most {FEW}; chatter brought {sum(len(each.for_chatter) for each in sessions)}"
    )


def _play(checkout: Checkout, task: Row, number: int) -> Session:
    session = f"session-{number}"
    at_start = checkout.hook(session, "start", source="startup")
    for_chatter = checkout.hook(session, "prompt", prompt=GREETINGS[number % len(GREETINGS)])
    for_task = checkout.work_on(session, task)
    for_chatter += checkout.hook(session, "prompt", prompt="continue")
    return Session(at_start, for_task, for_chatter)
