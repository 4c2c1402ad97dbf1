import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from memory_app import settings

DEFAULTS = [
    ("MEMORY_LEASE_SECONDS", "MEMORY_LEASE_SECONDS", 120),
    ("MEMORY_LLM_DAILY_TOKENS", "MEMORY_LLM_DAILY_TOKENS", 2_000_000),
    ("MEMORY_TIME_ZONE", "TIME_ZONE", "UTC"),
]


@pytest.mark.parametrize(("variable", "setting", "default"), DEFAULTS)
def test_a_blank_variable_is_the_default_and_a_bad_one_is_named(
    monkeypatch, tmp_path, variable, setting, default
):
    monkeypatch.setenv("MEMORY_HOME", str(tmp_path))
    monkeypatch.setenv(variable, "")
    assert runpy.run_path(settings.__file__)[setting] == default
    monkeypatch.setenv(variable, "soon")
    with pytest.raises(ImproperlyConfigured, match=variable):
        runpy.run_path(settings.__file__)
