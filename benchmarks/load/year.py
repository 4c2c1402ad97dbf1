"""Time and memory with a year's history: first alone, then under the crowd."""

import os
import time
from functools import partial
from statistics import median, quantiles

from benchmarks.load.crowd import crowd
from benchmarks.people import STALE, Lead, Tally
from benchmarks.services import peak_megabytes, processor_seconds
from benchmarks.setups import SLUG, UNDISTILLED, Setup, Team

ROLES = ("web", "worker", "beat")
PAGES = [
    "/inbox/",
    *(f"/p/{SLUG}/{page}/" for page in ("queue", "notes", "log", "memory", "memory/receipts")),
    *(f"/p/{SLUG}/{page}/" for page in ("grooming", "insights")),
    f"/p/{SLUG}/search/?q=refund",
    "/health/",
]


def measure(setup: Setup, sessions: int, events: int, agents: int, seconds: float) -> list[str]:
    """Prints the figures, and returns what went wrong."""
    _fill(setup, sessions, events)
    setup.start()
    leads = setup.sign_in()
    _settle(setup)
    crowd(setup, [], agents=2, seconds=1, seed=1)  # loads each process's model and indexes
    _settle(setup)
    alone = crowd(setup, [], agents=1, seconds=3, seed=2)
    _report("One agent", alone)
    _settle(setup)
    pages = _pages(setup, leads[0])
    crowded = _under_the_crowd(setup, leads, agents, seconds)
    peaks = {role: max(map(peak_megabytes, setup.pids(role))) for role in ROLES}
    print("Peak MB a process:", ", ".join(f"{role} {peak:.0f}" for role, peak in peaks.items()))
    wrong = [str(answer) for tally in (alone, pages, crowded) for answer in tally.failures]
    logged = setup.product.output().splitlines()
    return wrong + [line for line in logged if "database is locked" in line or " ERROR " in line]


def _fill(setup: Setup, sessions: int, events: int) -> None:
    start = time.monotonic()
    setup.call("load.history", "add_notes", SLUG, sessions)
    setup.enrol(developers=15)
    setup.call("load.history", "add_sessions", SLUG, sessions, events)
    rows = {
        "sessions": "capture_session",
        "events": "capture_event",
        "with text": "capture_event WHERE NOT erased",
        "receipts": "recall_receipt",
        "notes": "notes_note",
        "cards": "notes_candidate",
    }
    held = ", ".join(f"{setup.product.count(table):,} {name}" for name, table in rows.items())
    print(f"{held}: {_bytes(setup) / 1e6:,.0f} MB, filled in {time.monotonic() - start:.0f} s")


def _bytes(setup: Setup) -> int:
    if isinstance(setup, Team):
        return int(setup.product.sql("SELECT pg_database_size(current_database())")[0][0])
    return (setup.product.home / "memory.sqlite3").stat().st_size


def _used(setup: Setup, role: str) -> float:
    return sum(map(processor_seconds, setup.pids(role)))


def _settle(setup: Setup) -> None:
    """Until the workers have done their chores: beat runs every one of them when it starts."""
    start = time.monotonic()
    while time.monotonic() - start < 120:
        before = _used(setup, "worker")
        time.sleep(1)
        if _used(setup, "worker") - before < 0.05 and not setup.product.count(UNDISTILLED):
            return
    print("The workers were still busy after two minutes.")


def _pages(setup: Setup, lead: Lead) -> Tally:
    tally = Tally()
    (note,) = setup.product.sql("SELECT public_id FROM notes_note ORDER BY id LIMIT 1")[0]
    paths = [*PAGES, f"/p/{SLUG}/notes/{note}/", f"/p/{SLUG}/notes/{note}/exposure/"]
    readers = dict.fromkeys(paths, lead) | {f"/p/{SLUG}/sessions/": Lead(lead.url, "developer-0")}
    for path, reader in readers.items():
        for _ in range(3):
            tally.attempt(path, partial(reader.open, path, htmx=False))
        if times := tally.seconds(path):
            print(f"  {path:44} {median(times) * 1000:6.0f} ms, at worst {max(times) * 1000:.0f}")
    return tally


def _under_the_crowd(setup: Setup, leads: list[Lead], agents: int, seconds: float) -> Tally:
    distilled = partial(setup.product.count, "capture_session WHERE distilled_at IS NOT NULL")
    before, used, start = distilled(), _used(setup, "web"), time.monotonic()
    tally = crowd(setup, leads, agents, seconds, seed=3)
    seconds, requests = time.monotonic() - start, len(tally.answers)
    _report(f"{agents} agents and two leads", tally)
    stale = sum(answer.status == STALE for answer in tally.answers)
    print(
        f"  {requests / seconds:.0f} requests a second for {seconds:.0f} s, each"
        f" {(_used(setup, 'web') - used) / requests * 1000:.1f} ms of web processor time;"
        f" {len(tally.failures)} failed; {stale} decisions were stale;"
        f" {distilled() - before} sessions distilled meanwhile"
    )
    return tally


def _report(title: str, tally: Tally) -> None:
    print(f"{title}, at a load average of {os.getloadavg()[0]:.1f}")
    for kind in ("pull", "prompt", "upload", "decision"):
        if len(times := tally.seconds(kind)) > 1:
            cuts = [cut * 1000 for cut in quantiles(times, n=100, method="inclusive")]
            print(f"  {kind:9}{len(times):6} times, p50 {cuts[49]:5.0f} ms, p99 {cuts[98]:5.0f} ms")
