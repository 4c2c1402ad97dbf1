"""The load benchmark fills tables in SQL, so a change of schema can break it unnoticed."""

import pytest

from benchmarks.load import year
from benchmarks.setups import SETUPS
from memory_app.text.embeddings import default_folder, download_embedder

pytestmark = pytest.mark.services


@pytest.mark.parametrize("name", SETUPS)
def test_a_small_year_is_filled_and_served_without_a_failure(name, capsys):
    download_embedder(default_folder())
    with SETUPS[name](MEMORY_MODEL_DIR=str(default_folder()), MEMORY_IDLE_SECONDS="2") as setup:
        assert year.measure(setup, sessions=1500, events=2, agents=2, seconds=1) == []
    assert "1,500 sessions, 3,000 events" in capsys.readouterr().out
