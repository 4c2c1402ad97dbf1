"""What a person asks, in so many words, to have remembered."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from memory_app.distill.fallback.sentences import LEAD_IN, Sentence

_RULE_FILE = r"(?:the |your |our )?(?:(?:team )?memory|@?(?:claude|agents|gemini)\.md)"
_ENGLISH = (
    rf"(?:^{LEAD_IN}(?:always )?|[,;:] (?:and |but |also |please )*| (?:and|but) (?:please )?"
    r"|\b(?:can|could) you (?:please )?|\b(?:i want you to|you should) )"
    r"(?:reme?m?ber(?: (?:this |that )?for (?:next time|later|the future|future \w+))?"
    r"(?: that\b|(?: this)? ?[:,]| -|(?: to)?(?= (?:never|always|not to)\b)|(?= (?:we|our)\b)"
    r"| this\W*$)|do(?:n['’]?t| not) forget that|for future reference[,:]|make it a rule that"
    rf"|(?:add|save|put|write|note)(?: this| that| it)? (?:to|in) {_RULE_FILE}(?: that\b|:)"
    rf"|(?:add|save|put|write) (?:this|that|it) (?:to|in) {_RULE_FILE}\W*$)"
)
_OTHER_LANGUAGES = (
    r"^(?:(?:merke? dir(?:,? dass)?|recuerda(?: que|(?=:))|(?:souviens|rappelle)-toi(?: que)?"
    r"|retiens(?: que)?|lembre(?:-se)?(?: de)? que|ricorda(?:ti)? che|onthoud(?: dat)?"
    r"|(?:za)?pamiętaj,? że|запомни(?:те)?(?:,? что)?)\b|[请請]?[记記]住)"
    r"|覚えて(?:おいて)?(?:ください)?|기억해(?: ?(?:줘|주세요|둬))?"
)
_REQUEST = re.compile(rf"(?:{_ENGLISH}|{_OTHER_LANGUAGES})[\s,:，：、]*", re.IGNORECASE)

# The sentence to quote, and the part of it to remember: "" if it only points at something.
Request = tuple[Sentence, str]


def requests_in(said: Sequence[Sentence]) -> Iterator[Request]:
    wishes = [_wish(sentence.text) for sentence in said]
    for place, (sentence, wish) in enumerate(zip(said, wishes, strict=True)):
        if wish is None:
            continue
        following = takewhile(lambda at: wishes[at] is None, range(place + 1, len(said)))
        if wish:
            yield sentence, wish
        elif items := _list_after(sentence, [said[at] for at in following]):
            yield from ((item, item.text) for item in items)
        elif place and said[place - 1].paragraph == sentence.paragraph:
            yield said[place - 1], said[place - 1].text
        else:
            yield sentence, ""


def _wish(text: str) -> str | None:
    asked = _REQUEST.search(text)
    # "Remember that bug?" recalls something, while "can you remember that…?" is a request.
    if not asked or (text.endswith(("?", "？")) and "you" not in asked[0].lower()):
        return None
    if asked[0].lower().rstrip().endswith((" dass", " dat")):
        return text  # German and Dutch then put the verb last, so the rest is no sentence
    after, before = text[asked.end() :], text[: asked.start()]
    return (after if any(map(str.isalnum, after)) else before).strip(" ,;?、，")


def _list_after(heading: Sentence, rest: Sequence[Sentence]) -> list[Sentence]:
    """A marked list runs for as long as its marks do, and a plain one to the next blank line."""
    if not (rest and heading.text.endswith((":", "："))):
        return []
    if rest[0].listed:
        return list(takewhile(lambda sentence: sentence.listed, rest))
    return list(takewhile(lambda sentence: sentence.paragraph == rest[0].paragraph, rest))
