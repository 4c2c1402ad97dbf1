"""`serve` with its real worker and beat. .ci/run also points these at an installed wheel."""

import re
import subprocess
import zipfile
from io import BytesIO
from urllib.request import urlopen

import pytest

from benchmarks.services import wait_for
from tests.loop.story import Team, run_the_loop

pytestmark = pytest.mark.services


def test_a_transcript_becomes_memory_and_leaves_it_again(either_product):
    product = either_product
    product.environment["MEMORY_IDLE_SECONDS"] = "2"
    serve = product.serve()
    team = Team(product)
    run_the_loop(team)

    page = team.page("/health/")
    assert page.count(">Running<") == 2
    assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
    assert "/static/app.css" in assets
    assert all(map(team.page, assets))

    with urlopen(f"{product.url}/memory.pyz") as download:
        assert "__main__.py" in zipfile.ZipFile(BytesIO(download.read())).namelist()
    inspect = [product.programs / "memory", "inspect", product.folder / "transcripts/codex.jsonl"]
    assert b"pnpm" in subprocess.check_output(inspect, cwd=product.folder)
    assert "Traceback" not in serve.output()


def test_backup_and_restore_work_under_a_running_server(either_product):
    product = either_product
    product.serve()
    team = Team(product)

    def publish(word, sentence):
        team.upload(f"Remember that {sentence}.", ended=True)
        team.approve(team.candidate_about(word))
        return team.api("memory")

    backed_up = publish("cents", "money is stored in cents")
    backup = product.run("backup")
    assert "Lisbon" in publish("Lisbon", "staging runs in Lisbon")

    product.run("restore", backup)
    assert team.api("memory") == backed_up
    # The same version number now names other notes, whatever the processes had cached.
    memory = publish("pnpm", "we install with pnpm")
    assert "pnpm" in memory
    assert "Lisbon" not in memory


def test_work_goes_on_without_redis_and_the_sweep_catches_up(team_product, redis):
    team_product.environment["MEMORY_IDLE_SECONDS"] = "2"
    serve = team_product.serve()
    team = Team(team_product)
    team.upload("Remember that money is stored in cents.", ended=True)
    card = team.candidate_about("cents")

    redis.kill()
    team.upload("Remember that staging runs in Lisbon.", ended=True)
    team.approve(card)
    assert "cents" in team.api("memory")
    wait_for(lambda: "a sweep will" in serve.output(), "the lost message to be logged")

    redis.start()
    team.candidate_about("Lisbon")
