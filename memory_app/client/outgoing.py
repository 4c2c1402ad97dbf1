"""Typed text on its way to the server, which must carry no secret."""

from memory_app.transcripts.cleaning import TEXT_LIMITS, clean_text


def outgoing(text: str) -> str:
    """The text without secrets or `<private>` spans."""
    return clean_text(text, TEXT_LIMITS["human"])
