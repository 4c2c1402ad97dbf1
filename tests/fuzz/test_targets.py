from importlib import import_module

import pytest

from tests.fuzz.targets import NAMES


@pytest.mark.parametrize("name", NAMES)
def test_each_target_keeps_its_promises_on_its_seeds(name):
    target = import_module(f"tests.fuzz.targets.{name}")
    assert target.SEEDS
    for seed in target.SEEDS:
        target.check(seed)
