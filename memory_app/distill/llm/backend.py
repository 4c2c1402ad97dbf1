"""What every back end is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from memory_app.distill.drafts import Usage

Ending = Literal["complete", "truncated", "refused"]

# Several times what a few operations need, because a reasoning model's thinking counts too.
MAX_OUTPUT_TOKENS = 4096


@dataclass(frozen=True, slots=True)
class Settings:
    backend: str
    model: str
    url: str
    api_key: str = field(repr=False)
    timeout_seconds: int
    chunk_characters: int


@dataclass(frozen=True, slots=True)
class Question:
    instructions: str  # ours
    data: str  # other people's
    schema: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    usage: Usage
    ending: Ending = "complete"


class Backend(Protocol):
    settings: Settings

    def complete(self, question: Question) -> Reply:
        """Make one attempt, since the pipeline owns retries. Raises ModelError."""
