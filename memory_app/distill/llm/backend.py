"""What every back end is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, Final, Literal, Protocol

from memory_app.distill.drafts import Usage

Ending = Literal["complete", "truncated", "refused"]

TIMEOUT_SECONDS = 120
CHUNK_CHARACTERS = 48_000
# Many times what an answer needs, because a reasoning model's thinking counts too.
MAX_OUTPUT_TOKENS = 16_000
# For servers that refuse that, such as one whose whole context is smaller.
MODEST_OUTPUT_TOKENS = 4096
# At a vendor's default, thinking alone can use up the budget and the time.
EFFORT: Final = "low"


@dataclass(frozen=True, slots=True)
class Settings:
    backend: str
    model: str
    url: str
    api_key: str = field(repr=False)
    timeout_seconds: int = TIMEOUT_SECONDS
    chunk_characters: int = CHUNK_CHARACTERS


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
