"""Any bytes are refused by name, or give events that can be stored and need no more cleaning."""

import json

from memory_app.transcripts.cleaning import clean_event
from memory_app.transcripts.events import NotATranscript
from memory_app.transcripts.payloads import payloads
from tests.transcripts.samples import (
    AIDER,
    CURSOR,
    SPECSTORY,
    STORIES,
    VSCODE_LOG,
    encode,
    read_all,
)
from tests.transcripts.test_who_said_it import REWOUND, SPEAKERS

_RECORDS = [*STORIES.values(), *REWOUND.values(), *(case[0] for case in SPEAKERS.values())]
SEEDS = [*map(encode, [*_RECORDS, CURSOR, VSCODE_LOG]), AIDER, SPECSTORY]
WORDS = [
    *("null", "true", "[]", "{}", '""', "-1", "1e999", "9" * 30, "\\u0000", "\\ud800", "\\n"),
    *("<private>", "</private>", "<private-session>", "`", "<system-reminder>", "password="),
]


def check(data):
    try:
        sessions = read_all(data)
    except NotATranscript:
        return
    for session in sessions:
        json.dumps(list(payloads(session)), ensure_ascii=False).encode()
        for event in session.events:
            assert "\0" not in event.text + event.command + event.tool + event.id
            assert clean_event(event) == event
