"""Whether a session's later tasks still get their notes, at several budgets.

Each task ends a session that began with the four before it in its project, so every task is
played once in each place. A note counts if it arrived at any time up to the task's end.
"""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from statistics import mean

from benchmarks.quality import scoring
from benchmarks.quality.laptop import Checkout, checkouts
from benchmarks.quality.scoring import Row

TASKS = 5  # in a session
BUDGETS = (2000, 4000, 8000)  # the first is the default


def run(data: Path, *, predictions: bool) -> None:
    if predictions:
        raise SystemExit("long-sessions has no predictions: use those of delivery.")
    notes, tasks = scoring.notes_and_tasks(data)
    sessions = list(_sessions(tasks))
    with checkouts(notes, tasks) as by_project:
        from memory_app.teams.models import Project

        for budget in BUDGETS:
            Project.objects.update(budget=budget)
            held = [
                _play(by_project[session[0]["project"]], f"session-{budget}-{number}", session)
                for number, session in enumerate(sessions)
            ]
            print(f"budget {budget}: {summary(sessions, held)}")


def summary(sessions: list[list[Row]], held: list[list[list[str]]]) -> str:
    shares = [
        scoring.recall([each[place] for each in sessions], [each[place] for each in held])
        for place in range(TASKS)
    ]
    notes = mean(len(each[-1]) for each in held)
    return f"{', '.join(shares)} of needed notes for each task in turn, in {notes:.1f} notes"


def _sessions(tasks: list[Row]) -> Iterator[list[Row]]:
    for project in dict.fromkeys(task["project"] for task in tasks):
        own = [task for task in tasks if task["project"] == project]
        for last in range(len(own)):
            yield [own[(last - back) % len(own)] for back in reversed(range(TASKS))]


def _play(checkout: Checkout, session: str, tasks: list[Row]) -> list[list[str]]:
    """What the context holds at the end of each task."""
    at_start = checkout.hook(session, "start", source="startup")
    arrivals = (checkout.work_on(session, task) for task in tasks)
    return list(accumulate(arrivals, initial=at_start))[1:]
