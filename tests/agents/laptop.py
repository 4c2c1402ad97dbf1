"""A new developer's machine: an empty home, a checkout of `shop`, and one real agent."""

import html
import re
import subprocess
from collections import deque
from pathlib import Path

from benchmarks.services import wait_for
from tests.agents.mock_model import Reply
from tests.agents.sandbox import bare_environment
from tests.client.laptop import make_repository


class Laptop:
    def __init__(self, folder, driver, model):
        self.environment = bare_environment(folder)
        self.home = Path(self.environment["HOME"])
        self.repository = make_repository(folder / "shop", "git@example.com:acme/shop.git")
        self.agent = driver(self.home, model.url)
        self.agent.set_up()
        self.environment |= self.agent.environment
        self.model, self._replies = model, deque()
        model.respond = self._reply

    def run(self, *command):
        done = subprocess.run(
            command,
            cwd=self.repository,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def memory(self, *arguments):
        """The downloaded client, not the one in the tests' own environment."""
        return self.run(self.home / ".team-memory/memory.pyz", *arguments)

    def connect(self, team):
        page = team.submit("/p/shop/connect/")
        line = html.unescape(re.search(r'id="line">(.*?)<', page)[1])
        return self.run("sh", "-c", line)

    def script(self, *replies):
        """What the model answers in the next session."""
        self.model.requests.clear()
        self._replies.extend(replies)

    def session(self, prompt, *replies, resume=False):
        """Run the agent until its uploads have gone. Gives what the model was last sent."""
        self.script(*replies)
        self.run(*self.agent.command(prompt, resume))
        assert not self._replies, "The agent stopped before the script did."
        waiting = self.home / ".team-memory/waiting"
        wait_for(lambda: not any(waiting.glob("*.json")), "the uploads", seconds=60)
        return self.turns()[-1]

    def turns(self):
        """What the model was sent at each step of the latest session."""
        return [request.text for request in self.model.requests if _is_a_turn(request)]

    def problems(self):
        log = self.home / ".team-memory/hooks.log"
        return log.read_text() if log.exists() else ""

    def _reply(self, request):
        return self._replies.popleft() if self._replies and _is_a_turn(request) else Reply()


def _is_a_turn(request):
    """Agents also ask the model for titles and the like, and offer it no tools then."""
    return bool(request.body.get("tools"))
