"""Short public ids, which survive export and say what they name: n-7k2m9xq4 is a note."""

import secrets
from typing import Any

from django.db import models
from django.utils.deconstruct import deconstructible

ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"  # nothing that reads like 1 or 0


@deconstructible
class NewId:
    def __init__(self, letter: str) -> None:
        self.letter = letter

    def __call__(self) -> str:
        return f"{self.letter}-{''.join(secrets.choice(ALPHABET) for _ in range(8))}"

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, NewId) and other.letter == self.letter


def public_id(letter: str) -> "models.CharField[str, str]":
    return models.CharField(max_length=10, unique=True, editable=False, default=NewId(letter))
