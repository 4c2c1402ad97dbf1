import pytest
from django.core.exceptions import ImproperlyConfigured

from memory_app import cli
from memory_app.environment import choice, origin, whole_number
from memory_app.home import data_folder, secret_key


def test_help_lists_our_commands_as_they_are_typed(capsys):
    cli.run([])
    overview = capsys.readouterr().out
    assert "  check-heartbeat " in overview
    assert "startapp" not in overview


def test_a_command_before_the_first_migration_says_what_to_do(product):
    result = product.attempt("check-heartbeat", "worker")
    assert result.returncode == 1
    assert "Run `memory-app migrate`" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_bad_setting_is_named_without_a_traceback(product):
    product.environment["MEMORY_IDLE_SECONDS"] = "30m"
    result = product.attempt("serve", "--port", str(product.port))
    assert result.stderr == "MEMORY_IDLE_SECONDS must be a whole number, not '30m'.\n"


@pytest.mark.parametrize("value", ["memory.example.com", "ftp://example.com", "http://a.b/memory"])
def test_a_public_url_must_be_an_origin(value, monkeypatch):
    monkeypatch.setenv("ADDRESS", value)
    with pytest.raises(ImproperlyConfigured, match="ADDRESS must be"):
        origin("ADDRESS", "")


def test_settings_forgive_blanks_case_and_a_final_slash(monkeypatch):
    monkeypatch.setenv("ADDRESS", "HTTPS://Memory.example.com:8443/\r")
    monkeypatch.setenv("NUMBER", " ")
    monkeypatch.setenv("FORMAT", "JSON")
    assert origin("ADDRESS", "") == "https://memory.example.com:8443"
    assert whole_number("NUMBER", 5) == 5
    assert choice("FORMAT", "text", "json") == "json"


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MEMORY_HOME", str(tmp_path / "file/home"))
    with pytest.raises(ImproperlyConfigured, match="Set MEMORY_HOME"):
        data_folder()


def test_the_secret_key_is_made_once_and_kept_private(tmp_path):
    assert secret_key(tmp_path) == secret_key(tmp_path)
    assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0


def test_output_is_utf8_under_any_locale(product):
    product.environment["PYTHONIOENCODING"] = "latin-1"
    assert product.run("shell", "--verbosity=0", "-c", r"print('\u20ac')") == "€"
