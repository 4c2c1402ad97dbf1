"""Find values that look generated, as opposed to words, names in code and numbers."""

import re
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits

from memory_app.transcripts.redaction.provider_keys import Span

# Each letter, and those that commonly follow it. These pairs make up 96% of the words in Python's
# standard library, and 40% of random letters.
_FOLLOWERS = """
    a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklmorstu d:adeilorstu e:abcdefgiklmnopqrstvwxy
    f:aefilorstu g:aehilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeos k:eis l:adefilopstuy
    m:abdeimopsu n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw p:aeiloprstuy q:u r:acdefgiklmnoprstuvy
    s:acehiklopstuwy t:acdefhilmoprstuwy u:abcefilmnprst v:aeio w:aehinors x:ceipt y:enpst z:e
"""
_COMMON_PAIRS = frozenset(entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:])
# For two kinds of character side by side: roughly how much likelier that is in random text than in
# a name, as a logarithm. The second figure is for a common pair of letters.
_LOG_ODDS = {
    "aa": (1.2, -2.2),
    "aA": (0.7, 0.7),
    "Aa": (2.8, -0.5),
    "AA": (1.9, 0.9),
    "a0": (2.2, 2.2),
    "A0": (2.2, 2.2),
    "0a": (3.0, 3.0),
    "0A": (2.1, 2.1),
    "00": (-0.5, -0.5),
}
# Abbreviations that stand near secrets all the time, and are too irregular to pass for words.
_ABBREVIATION = re.compile(
    r"SHA|Sha|PBKDF|Pbkdf|HKDF|HMAC|Hmac|ECD(?:SA|HE?)|PKC[SE]|Pkcs|RSA|AES|GCM|CBC|OAEP|MGF|HTTP"
    r"|JW[TKS]|Jw[tk]|OIDC|SAML|CSRF|Csrf|JSON|UUID|TOTP|SSH|TLS|AWS|KMS|API|URL|sha|pbkdf|hmac"
    r"|X?25519|Kyber"
)
_HEX = re.compile(r"[0-9a-f]+|[0-9A-F]+|0x[0-9a-fA-F]+")
_KNOWN_FORM = re.compile(
    r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"  # a UUID
    r"|\d{8}T\d{6}"  # a time
    r"|%3A%2F%2F"  # an encoded address
    r"|^AAAA[BCE]"  # an SSH public key
    r"|^[0-9A-F]{16}$"  # the id of a GPG key
)
_ALPHANUMERIC = re.compile(r"[A-Za-z0-9]+")
_SHORTEST = 8
_SIGNS = "_-+/~!@#$%^&*"


def _translation(kinds: dict[str, str]) -> bytes:
    """A table that turns each character into its kind, or into a space."""
    by_character = {character: kind for kind, members in kinds.items() for character in members}
    return "".join(by_character.get(chr(byte), " ") for byte in range(256)).encode()


_AS_KINDS = _translation({"a": ascii_lowercase, "A": ascii_uppercase, "0": digits})
# Only a few words need judging, and a quick search finds those. For it, capitals and digits are one
# kind, X, because `re` skips fast only to a single character.
_AS_OUTLINE = _translation({"a": ascii_lowercase, "X": ascii_uppercase + digits, "-": _SIGNS})
_IRREGULAR = re.compile(
    rb"X(?<=aX)(?:"  # a capital or digit after a small letter, if
    rb"a*+-?X"  # another follows,
    rb"|a?(?![aX])"  # or the word ends there,
    rb"|(?<=XaX)|(?<=XaaX)|(?<=XXaaaX))"  # or another came just before
)
# A long run with no small letter gets one, so that the same search finds it.
_ALL_CAPITALS, _MARKED = b"X" * 11, b"a" + b"X" * 10


def random_values(data: bytes) -> list[Span]:
    """Each run of letters, digits and the signs that passwords hold, if it looks random."""
    outline = data.translate(_AS_OUTLINE).replace(_ALL_CAPITALS, _MARKED) + b" "
    spans = []
    end = 0
    while irregular := _IRREGULAR.search(outline, end):
        start = outline.rfind(b" ", 0, irregular.start()) + 1
        end = outline.find(b" ", irregular.start())
        if start and data[start - 1 : start + 1] in (b"\\n", b"\\t", b"\\r"):
            start += 1  # the letter of an escaped line break or tab
        if end - start >= _SHORTEST and is_random(data[start : min(end, start + 200)].decode()):
            spans.append((start, end))
    return spans


def is_hex(value: str) -> bool:
    return _HEX.fullmatch(value) is not None


@lru_cache(maxsize=1024)
def is_random(value: str) -> bool:
    if _KNOWN_FORM.search(value) or len(set(value)) < 5:
        return False
    parts = _ALPHANUMERIC.findall(value)
    longest = max(parts, key=len, default="")
    if is_hex(longest) and len(longest) >= _SHORTEST:
        return len(longest) > 12 and not longest.isdigit()  # shorter ones are commits and colours
    if len(longest) >= 12:
        # Chance can make a short value look like words, so it needs less evidence.
        return _evidence(longest) > min(len(longest) / 4 - 7.5, 0)
    whole = "".join(parts)
    mixed = not (whole.islower() or whole.isupper() or whole.isalpha())
    signs = sum(sign in "!@#$%^&*" for sign in value[1:-1])
    return mixed and sum(map(_evidence, parts)) + 2 * signs > 5


def _evidence(part: str) -> float:
    """Above zero, its neighbouring characters are likelier by chance than in a name."""
    rest, abbreviations = _ABBREVIATION.subn(" ", part)
    rest = rest.lower() if part.isupper() else rest
    kinds = rest.encode().translate(_AS_KINDS).decode()
    lowered = rest.lower()
    return -3 * abbreviations + sum(
        _LOG_ODDS.get(kinds[i : i + 2], (0, 0))[lowered[i : i + 2] in _COMMON_PAIRS]
        for i in range(len(rest) - 1)
    )
