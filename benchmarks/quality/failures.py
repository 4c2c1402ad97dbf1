"""Which notes a failed command brings, through the hooks' own code.

Each failure is the first thing that happens in its session. `benchmarks/failures/` holds two sets.
"""

from pathlib import Path

from benchmarks.quality import scoring
from benchmarks.quality.laptop import Checkout, checkouts
from benchmarks.quality.scoring import Row

SMALL_BUDGET = 600  # tokens: too few for a start to send every note, and enough for a failure


def run(data: Path, *, predictions: bool) -> None:
    notes, failures = scoring.notes_and_tasks(data)
    with checkouts(notes, failures) as by_project:
        from memory_app.teams.models import Project

        Project.objects.update(budget=SMALL_BUDGET)
        delivered = [_play(by_project[failure["project"]], failure) for failure in failures]
    if predictions:
        scoring.print_predictions(failures, "delivered", delivered)
        return
    for name, places in scoring.groups(failures):
        print(f"{name}: {summary([failures[n] for n in places], [delivered[n] for n in places])}")


def summary(failures: list[Row], delivered: list[list[str]]) -> str:
    pairs = list(zip(failures, delivered, strict=True))
    needed = [note in failure["relevant"] for failure, notes in pairs for note in notes]
    unexplained = [notes for failure, notes in pairs if not failure["relevant"]]
    return (
        f"{scoring.recall(failures, delivered)} of needed notes; "
        f"{sum(needed)} of {len(needed)} notes sent were needed; "
        f"{unexplained.count([])} of {len(unexplained)} failures with no relevant note got none"
    )


def _play(checkout: Checkout, failure: Row) -> list[str]:
    """A needed note that the start has sent cannot come again, so it counts as missed."""
    session, command = failure["id"], {"command": failure["command"]}
    checkout.hook(session, "start", source="startup")
    error = f"Exit code 1\n{failure['output']}"
    return checkout.hook(session, "touch", tool_name="Bash", tool_input=command, error=error)
