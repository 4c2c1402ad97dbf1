"""Making text safe to show, to store and to count."""

import hashlib
import math
import re
import unicodedata

# These render as nothing although Unicode files them under letters, marks and symbols.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\u2065\ufff0-\ufff8\U000e0000-\U000e0fff]"
)
_HIDDEN_CATEGORIES = {"Cc", "Cf", "Cs"}


def visible(text: str) -> str:
    """Drop what a reviewer cannot see but an agent would read: controls, bidi marks, tags."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(
        character
        for character in _BLANKS.sub("", text)
        if character in "\n\r\t" or unicodedata.category(character) not in _HIDDEN_CATEGORIES
    )


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def without_accents(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def estimate_tokens(text: str) -> int:
    """Four UTF-8 bytes to a token, which also holds up for text outside ASCII."""
    return math.ceil(len(text.encode()) / 4)


def fingerprint(text: str) -> str:
    """Equal for statements that differ only in case, spacing or a closing full stop."""
    return hashlib.sha256(one_line(text).casefold().rstrip(".!").encode()).hexdigest()[:32]
