"""Mend the slips of fast typing in the small words that carry a rule."""

import re

_SHORT_FORMS = {
    "cant": "can't",
    "wont": "won't",
    "lets": "let's",
    "thats": "that's",
    "theres": "there's",
    "whats": "what's",
    "youre": "you're",
    "theyre": "they're",
    "weve": "we've",
    "im": "I'm",
    "ive": "I've",
    "i": "I",
    "u": "you",
    "ur": "your",
    "pls": "please",
    "plz": "please",
    "teh": "the",
    "hte": "the",
    "adn": "and",
    "taht": "that",
    "wiht": "with",
    "dotn": "don't",
    "bc": "because",
    "cuz": "because",
    "gonna": "going to",
    "wanna": "want to",
} | {
    f"{verb}nt": f"{verb}n't"
    for verb in ("do", "does", "did", "is", "are", "was", "has", "have", "should", "would", "must")
}
# No English word or common tool name lies one slip away from these, "alway" and the like aside.
_LONG_WORDS = ("always", "should", "because", "instead", "remember", "before", "please", "actually")


def _slips(word: str) -> set[str]:
    """The word with one letter after the first dropped, doubled or swapped with the next."""
    places = range(1, len(word))
    dropped = {word[:i] + word[i + 1 :] for i in places}
    doubled = {word[:i] + word[i] + word[i:] for i in places}
    swapped = {word[:i] + word[i + 1 : i + 2] + word[i] + word[i + 2 :] for i in places}
    return (dropped | doubled | swapped) - {word, "lease", "pleas"}


_MENDED = (
    {slip: word for word in _LONG_WORDS for slip in _slips(word)}
    | dict.fromkeys(("nevr", "nver", "nevre", "neevr"), "never")
    | _SHORT_FORMS
)
# Code, flags, paths and names stay as they were typed.
_WORD = re.compile(r"`[^`]*`|\"[^\"]*\"|(?<![^\s(])([A-Za-z][a-z]*)(?=[,.!?;:)]*(?:\s|$))")
_ITS = re.compile(r"\b([Ii])ts(?= (?:a|an|the|not|too|just|only|all|in|on|\w+ed|\w+ing|fine|ok)\b)")
# "The flag lets you skip it" has no slip in it.
_LETS_SOMEONE = re.compile(r" (?:you|us|me|them|people|users?|the|it|a)\b")


def respell(text: str) -> str:
    return _ITS.sub(r"\1t's", _WORD.sub(_mend, text.replace("’", "'")))


def _mend(found: re.Match[str]) -> str:
    word = found[1]
    if not word or word.lower() not in _MENDED:
        return found[0]
    if word == "lets" and _LETS_SOMEONE.match(found.string, found.end()):
        return word
    mended = _MENDED[word.lower()]
    return mended[0].upper() + mended[1:] if word[0].isupper() else mended
