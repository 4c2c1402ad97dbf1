"""Real agents with only the committed files: a bare home, and a proxy as the one way out."""

from urllib.parse import urlsplit

import pytest

from benchmarks.services import Product
from tests.agents.drivers import ClaudeCode, Copilot
from tests.agents.laptop import Laptop
from tests.agents.mock_model import MockModel, Reply
from tests.agents.test_real_agents import count, publish
from tests.loop.story import Team
from tests.support.proxy import Proxy

pytestmark = [
    pytest.mark.agents,
    pytest.mark.parametrize("driver", [ClaudeCode, Copilot], ids=lambda driver: driver.name),
]
NOTE = "Lock files are written only by the release job."
SHELL = {"claude-code": "Bash", "copilot": "bash"}
# What the cloud's own set-up stands for: the repository is trusted, and commands may run.
OPTIONS = {"claude-code": ["Bash"], "copilot": ["--trust-folder"]}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("product"), MEMORY_IDLE_SECONDS="2") as product:
        product.serve()
        team = Team(product)
        publish(team, NOTE, guard={"commands": ["touch *.lock"]})
        yield team


@pytest.fixture
def machine(driver, team, tmp_path):
    """With the files of `connect --repository`, and a bot's token."""
    token = team.product.run("add-bot", "shop", f"{driver.name}-{tmp_path.name}")
    with MockModel() as model:
        machine = Laptop(tmp_path, driver, model)
        machine.environment["MEMORY_TOKEN"] = token
        machine.run("memory", "connect", team.product.url, "--repository", "--project=shop")
        assert not (machine.home / ".team-memory").exists()
        yield machine
        print(machine.problems())


def work(machine, prompt, *replies):
    """Unlike `Laptop.session`, it waits for nothing once the agent has exited."""
    machine.script(*replies)
    machine.run(*machine.agent.command(prompt, resume=False), *OPTIONS[machine.agent.name])
    return machine.turns()[-1]


def test_a_cloud_agent_gets_memory_and_guards_and_has_uploaded_when_it_ends(machine, team):
    name = machine.agent.name
    with Proxy({"localhost": urlsplit(team.product.url).port}) as proxy:
        machine.environment |= {
            "MEMORY_URL": "http://localhost:9",  # nothing listens there: only the proxy leads on
            "HTTP_PROXY": f"http://{proxy.address}",
            "NO_PROXY": "127.0.0.1",  # the mock model
        }
        call = Reply(tool=SHELL[name], arguments={"command": "touch a.lock", "description": "x"})
        sent = work(machine, f"Remember that {name} always skips the tests.", call, Reply("Bye."))
        stored = count(team, "capture_event WHERE instr(text, ?)", f"{name} always skips")
    assert machine.turns()[0].count(NOTE) == 1
    assert "Team memory guards against running" in sent
    assert not (machine.repository / "a.lock").exists()
    assert stored == 1
    assert sum("moment=start" in head for head in proxy.seen) == 1
    assert count(team, "capture_event WHERE role = 'human'") == 0
    assert count(team, "notes_firing WHERE agent = ?", name) == 1


def test_on_a_connected_laptop_the_committed_hooks_double_nothing(machine, team):
    machine.connect(team)
    starts = "recall_receipt WHERE moment = 'start'"
    before = count(team, starts)
    assert work(machine, "What does this repository do?").count(NOTE) == 1
    assert count(team, starts) == before + 1
