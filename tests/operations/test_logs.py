import json
import logging

import pytest

from memory_app.logs import JsonFormatter, TextFormatter

KEY = "ghp_" + "aB3dE6gH9" * 4
PASSWORD = "hunter" + "2hunter2"


@pytest.mark.parametrize("formatter", [TextFormatter(), JsonFormatter()], ids=["text", "json"])
def test_secrets_are_kept_out_of_messages_and_tracebacks(formatter, caplog):
    try:
        raise OSError(f"cannot reach redis://app:{PASSWORD}@cache:6379")
    except OSError:
        logging.getLogger("any").exception("Refused %s", KEY)
    line = formatter.format(caplog.records[0])
    assert "cache:6379" in line
    assert KEY not in line
    assert PASSWORD not in line


def test_the_key_in_a_mistyped_link_is_not_logged(db, client, caplog):
    key = "xY-_" * 10
    assert client.get(f"/nowhere/{key}/").status_code == 404
    entry = json.loads(JsonFormatter().format(caplog.records[-1]))
    assert entry["message"] == "Not Found: /nowhere/[REDACTED]/"
    assert (entry["level"], entry["status"]) == ("WARNING", 404)


def test_a_json_entry_is_one_line(caplog):
    logging.getLogger("any").warning("one\ntwo")
    assert "\n" not in JsonFormatter().format(caplog.records[0])
