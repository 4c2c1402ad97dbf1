"""Faults of the server's machine and of one session, which no pull may notice."""

import shutil
import subprocess
import time
from contextlib import suppress

from benchmarks.people import Tally
from benchmarks.services import is_healthy
from benchmarks.setups import OTHER_SLUG, Embedded, Setup
from memory_app.text.embedding_models import DEFAULT, TOKENIZER

FLOOD_LINES = 1400
FULL_SECONDS = 5
DISK_MEGABYTES = 256


def flood(setup: Setup) -> None:
    """One session of another project holds a very long list of rules."""
    rules = [
        f"Remember that service {number} must use port {8000 + number} for its health check."
        for number in range(FLOOD_LINES)
    ]
    halves = ["\n".join(rules[: FLOOD_LINES // 2]), "\n".join(rules[FLOOD_LINES // 2 :])]
    events = [{"id": f"e{n}", "role": "human", "text": text} for n, text in enumerate(halves)]
    session = {"agent": "codex", "id": "flood", "ended": True, "events": events}
    setup.agent(0, OTHER_SLUG).upload(session)


def damage_model(setup: Embedded) -> None:
    """With a restart, so that no process has a sound copy in memory. No new one can be fetched."""
    folder = DEFAULT.folder_in(setup.product.folder / "model")
    for name in (DEFAULT.weights, TOKENIZER):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"junk" * 1000)
    setup.server.restart()


def move_to_small_disk(setup: Embedded) -> bool:
    """Put the data folder on a disk of its own, before the server starts. That takes root."""
    home, aside = setup.product.home, setup.product.folder / "aside"
    shutil.copytree(home, aside)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MEGABYTES}m,mode=700", "tmpfs", str(home)]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        return False
    setup.product.callback(subprocess.run, ["umount", str(home)], check=True)
    shutil.copytree(aside, home, dirs_exist_ok=True)
    return True


def fill_disk(setup: Embedded) -> None:
    """For a few seconds, in which reads must go on, and uploads and /healthz must fail."""
    filler, agent, tally = setup.product.home / "filler", setup.agent(0), Tally()
    deadline = time.monotonic() + FULL_SECONDS
    try:
        while time.monotonic() < deadline:
            with suppress(OSError), filler.open("ab", buffering=0) as file:
                while file.write(bytes(2**20)):
                    pass
            agent.pull(session=f"on-a-full-disk-{len(tally.answers)}")
            agent.search("rows")
            tally.attempt("upload", lambda: agent.upload({"agent": "a", "id": "b", "events": []}))
            if is_healthy(setup.product.port) or tally.answers[-1].status != 507:
                raise AssertionError("The server did not report its full disk.")
            time.sleep(0.1)
    finally:
        filler.unlink()
