"""Typed text on its way to the server (law 8)."""

from memory_app.transcripts.cleaning import clean_event
from memory_app.transcripts.events import Event


def outgoing(text: str) -> str:
    """The text without secrets or `<private>` spans."""
    return clean_event(Event("", "human", text)).text.strip()
