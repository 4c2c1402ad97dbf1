"""Keeps `serve`'s processes running, and ends them."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from review.operations.child import GRACE_SECONDS

logger = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 30
STEADY_SECONDS = 60


class Child:
    def __init__(self, role: str, *descriptors: int) -> None:
        self.role = role
        self._descriptors = descriptors
        self._process: subprocess.Popen[bytes] | None = None
        self._start_at = 0.0
        self._pause = 0.0

    def keep_running(self) -> None:
        now = time.monotonic()
        if self._process is None:
            if now >= self._start_at:
                self._start_at = now
                self._process = self._start()
        elif (status := self._process.poll()) is not None:
            self.reap()
            # Back off from a process that dies as soon as it starts.
            steady = now - self._start_at > STEADY_SECONDS
            self._pause = 0 if steady else min(2 * self._pause or 1, LONGEST_PAUSE_SECONDS)
            self._start_at = now + self._pause
            logger.warning(
                "The %s process ended with status %s. Restarting it in %d s.",
                *(self.role, status, self._pause),
            )

    def _start(self) -> subprocess.Popen[bytes]:
        # -P: a folder named `review` where the user stands must not be taken for ours.
        command = [sys.executable, "-P", "-m", "review.operations.child", self.role]
        return subprocess.Popen(
            [*command, *map(str, self._descriptors)],
            stdin=subprocess.PIPE,
            pass_fds=self._descriptors,
            start_new_session=True,
        )

    def ask_to_stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def reap(self) -> None:
        """Wait for the process, then end whatever is left of its group."""
        if self._process is None:
            return
        self.ask_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_SECONDS + 1)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._process = None


@contextmanager
def supervising(children: Sequence[Child]) -> Iterator[None]:
    try:
        keep_running(children)
        yield
    finally:
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.reap()


def keep_running(children: Sequence[Child]) -> None:
    for child in children:
        child.keep_running()
    time.sleep(0.2)
