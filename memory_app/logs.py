"""Log lines, as text or JSON, with no secrets in them."""

import json
import logging
import re
from datetime import UTC, datetime

from memory_app.transcripts.redaction import REDACTED, redact

# Invitation and reset links carry their key in the path.
_LINK_KEY = re.compile(r"(?<=/)[\w:=-]{28,}")


def _message(formatter: logging.Formatter, record: logging.LogRecord) -> str:
    text = record.getMessage()
    if hasattr(record, "request"):
        text = _LINK_KEY.sub(REDACTED, text)
    if record.exc_info:
        text += "\n" + formatter.formatException(record.exc_info)
    return redact(text)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = self.formatTime(record, "%H:%M:%S")
        return f"{time} {record.levelname} {record.name}: {_message(self, record)}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": _message(self, record),
        }
        if status := getattr(record, "status_code", None):
            entry["status"] = status
        return json.dumps(entry)
