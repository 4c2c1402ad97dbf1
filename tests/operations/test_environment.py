import os
import runpy
import ssl

import pytest
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection

from memory_app import settings
from memory_app.environment import ignore_other_projects, redis_url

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


@pytest.mark.parametrize(
    ("named", "used"),
    [
        ("shop.settings", "memory_app.settings"),
        ("django.conf.global_settings", "memory_app.settings"),
        ("tests.settings", "tests.settings"),
    ],
)
def test_another_projects_settings_and_broker_are_ignored(monkeypatch, named, used):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", named)
    monkeypatch.setenv("CELERY_BROKER_URL", "amqp://shop.invalid")
    ignore_other_projects()
    assert os.environ["DJANGO_SETTINGS_MODULE"] == used
    assert "CELERY_BROKER_URL" not in os.environ


@pytest.mark.parametrize(
    ("query", "check"),
    [
        ("", ssl.CERT_REQUIRED),
        ("?ssl_ca_certs=/ca.pem", ssl.CERT_REQUIRED),
        ("?ssl_cert_reqs=none", ssl.CERT_NONE),
    ],
)
def test_redis_over_tls_checks_the_certificate_unless_told_not_to(monkeypatch, query, check):
    monkeypatch.setenv("REDIS_URL", f"rediss://redis.invalid:6380/0{query}")
    assert Connection(redis_url("REDIS_URL")).ssl["ssl_cert_reqs"] == check
