"""Looking for everything that the notes rely on, in one commit."""

from collections.abc import Collection
from dataclasses import dataclass

from memory_app.client.checking import names
from memory_app.client.checking.history import History
from memory_app.client.checking.paths import Paths
from memory_app.common.missing import Missing, Sought

_PATHS = ("file", "scope")


@dataclass(frozen=True)
class Survey:
    found: set[Sought]
    missing: dict[Sought, Missing]  # the rest were never in the history that this checkout has


def survey(history: History, wanted: Collection[Sought]) -> Survey:
    """Where the history starts at a base, only what the base had can be missed."""
    found = _present(history, wanted)
    absent = set(wanted) - found
    if history.since and absent:
        absent = _present(History(history.git, history.since), absent)
    paths = Paths(history)
    missing = [paths.fate_of(sought) for sought in absent if sought.kind in _PATHS]
    for kind in names.HABITATS:
        missing += names.fates_of(history, kind, _named(absent, kind))
    return Survey(found, {gone.sought: gone for gone in missing if gone})


def _present(history: History, wanted: Collection[Sought]) -> set[Sought]:
    paths = Paths(history)
    found = {sought for sought in wanted if sought.kind in _PATHS and paths.has(sought)}
    for kind in names.HABITATS:
        found |= {Sought(kind, name) for name in names.present(history, kind, _named(wanted, kind))}
    return found


def _named(wanted: Collection[Sought], kind: str) -> set[str]:
    return {sought.name for sought in wanted if sought.kind == kind}
