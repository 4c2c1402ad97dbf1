"""compose.yaml's own commands and health checks, run as plain processes."""

import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from benchmarks.services import is_healthy, wait_for
from tests.loop.story import Team, run_the_loop

pytestmark = pytest.mark.services


@pytest.fixture
def services(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "compose.yaml", tmp_path)
    (tmp_path / ".env").write_text("POSTGRES_PASSWORD=example\nMEMORY_IDLE_SECONDS=2\n")
    resolved = subprocess.check_output(["docker-compose", "config"], cwd=tmp_path)
    return yaml.safe_load(resolved)["services"]


def test_every_lasting_service_has_a_health_check_and_restarts(services):
    del services["migrations"]
    assert set(services) == {"postgres", "redis", "web", "worker", "beat"}
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert service["restart"] == "unless-stopped"
        assert service["volumes"]


def test_its_commands_run_the_whole_loop(services, team_product):
    product = team_product
    # The scratch database and Redis stand in for the containers'.
    product.environment = services["web"]["environment"] | product.environment

    def here(command):
        return [
            part.replace("0.0.0.0", "127.0.0.1").replace("8000", str(product.port))
            for part in command
        ]

    def succeeds(command):
        options = {"env": product.environment, "cwd": product.folder}
        return subprocess.run(here(command), **options).returncode == 0

    def healthy(name):
        return succeeds(services[name]["healthcheck"]["test"][1:])

    assert succeeds(services["migrations"]["command"])
    names = ["web", "worker", "beat"]
    assert not any(map(healthy, names))
    for name in names:
        product.start(name, here(services[name]["command"]))
    wait_for(lambda: is_healthy(product.port), "the web processes")

    run_the_loop(Team(product))
    assert all(map(healthy, names))
