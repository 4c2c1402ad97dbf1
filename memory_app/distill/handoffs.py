"""Draft a handoff from a session that stopped with work unfinished.

The files, checks and link are facts from the transcript. A model words the rest if there is one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from memory_app.distill.addresses import MARK, without_internal_addresses
from memory_app.distill.progress import Check, breaks_off, checks_run, open_items, sentences
from memory_app.text.strings import estimate_tokens, one_line
from memory_app.transcripts.events import SLASH_COMMAND, Event
from memory_app.transcripts.redaction import redact

_MOST_TOKENS = 225  # about 250 once it is served, with labels, an id and an end
_MOST_FILES, _MOST_ITEMS, _MOST_CHECKS = 6, 5, 3
_OUTCOMES = {True: "passed", False: "failed", None: "ran, result unclear"}

_PAUSE = re.compile(
    r"\b(?:(?:continue|finish|resume|carry on|pick (?:\w+ )?up|the rest)\b.{0,30}"
    r"\b(?:tomorrow|later|next (?:time|session|week)|monday)|stop (?:here|for (?:now|today))"
    r"|(?:have|need|got) to (?:go|leave)(?=[.,!]|$| now)|call it a day)",
    re.IGNORECASE,
)
_FAREWELL = re.compile(
    r"\W*(?:(?:ok\w*|thanks?|thank you|thx|great|perfect|nice|good|looks good|lgtm|done|bye|exit"
    r"|quit|cool|(?:it|that) work(?:s|ed)|that's all|all)\b\W*)+|/\w+",
    re.IGNORECASE,
)
_TASK = re.compile(
    r"(?:^|[.!?,] |\b(?:please|you|me|let'?s|now|and|also) )"
    r"(?:add|build|change|convert|create|debug|fix|implement|improve|investigate|make|migrate"
    r"|move|port|refactor|remove|rename|replace|rewrite|set up|update|upgrade|write)\b"
    r"|\b(?:i|we) (?:need|want|should)\b",
    re.IGNORECASE,
)
_SHIPPED = re.compile(r"\bgit (?:-C \S+ )?(?:commit|push)\b|\bgh pr (?:create|merge)\b")
_LINK = re.compile(
    r"https://[\w.-]+/(?:[\w.-]+/){0,6}?"
    r"(?:(?:pull|pull-requests|merge_requests|issues)/\d+|(?:browse|issue)/[A-Z]+-\d+)"
)
_OPENS_REQUEST = re.compile(r"\b(?:gh pr|glab mr) create\b")
_HOME = re.compile(r"(?<![\w.])(?:/(?:Users|home)/|[A-Z]:\\Users\\)[^\s/\\]+")
_MARKUP = re.compile(r"```.*?(?:```|\Z)|\*\*|^#+ ", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Handoff:
    """`quote`, verbatim from the event `event_id`, is where the objective came from."""

    objective: str
    files: tuple[str, ...]  # most recently changed first
    open_items: tuple[str, ...]
    verified: tuple[str, ...]  # each a command and its result
    pick_up: str
    link: str
    branch: str
    quote: str
    event_id: str
    more_files: int = 0  # left out for lack of room
    more_items: int = 0

    @property
    def parts(self) -> dict[str, list[str]]:
        """The lists that a note stores beside its statement, which is the objective."""
        return {
            "files": _listed(self.files, self.more_files),
            "open_items": _listed(self.open_items, self.more_items),
            "verified": list(self.verified),
            "pick_up": [self.pick_up],
        }


@dataclass(frozen=True, slots=True)
class Unfinished:
    """A model's account of the work that is left, which the event `event_id` asked for."""

    objective: str
    open_items: Sequence[str]
    pick_up: str
    event_id: str


def _listed(items: tuple[str, ...], more: int) -> list[str]:
    return [*items, f"and {more} more"] if more else list(items)


def draft_handoff(events: Sequence[Event], branch: str, *, force: bool = False) -> Handoff | None:
    """None if the work looks finished. With `force`, None only if nobody asked for anything."""
    # Commands such as /exit come after the last real step.
    events = [event for event in events if event.tool != SLASH_COMMAND]
    work = _current_work(events)
    requests = [event for event in work if event.role == "human" and _gist(event.text)]
    if not requests:
        return None
    files, checks, items = _files(work), checks_run(work), _open_items(work)
    if not (force or _unfinished(events, checks, items)):
        return None
    opening = next(chain(filter(_sets_a_task, requests), filter(_is_request, requests), requests))
    handoff = Handoff(
        objective=_gist(opening.text),
        files=tuple(_safe(file, 80) for file in files[:_MOST_FILES]),
        more_files=len(files[_MOST_FILES:]),
        open_items=tuple(_safe(item, 120) for item in items[:_MOST_ITEMS]),
        more_items=len(items[_MOST_ITEMS:]),
        verified=tuple(map(_result, checks[:_MOST_CHECKS])),
        pick_up=_pick_up(work, opening, checks, items),
        link=_link(events),
        branch=branch,
        quote=_quote(opening.text),
        event_id=opening.id,
    )
    return _fitted(handoff)


def ending_of(events: Sequence[Event]) -> dict[str, object]:
    """For a model, which is not sent routine steps: what they did, and which came last."""
    events = [event for event in events if event.tool != SLASH_COMMAND]
    changes = [event for event in events if event.paths or _ships(event)]
    return {
        "files_changed": _files(events)[:_MOST_FILES],
        "committed_since": bool(changes) and _ships(changes[-1]),
        "checks": [_result(check) for check in checks_run(events)[:_MOST_CHECKS]],
        "last_step_by": events[-1].role if events else "",
    }


def worded_handoff(events: Sequence[Event], branch: str, work: Unfinished) -> Handoff | None:
    """The model's words around the transcript's facts. None if nobody asked for anything."""
    facts = draft_handoff(events, branch, force=True)
    if facts is None:
        return None
    for event in events:
        if event.id == work.event_id and event.role == "human" and _quote(event.text):
            facts = replace(facts, quote=_quote(event.text), event_id=event.id)
    items = [item for item in work.open_items if item.strip()]
    worded = replace(
        facts,
        objective=_safe(work.objective, 220) or facts.objective,
        open_items=tuple(_safe(item, 120) for item in items[:_MOST_ITEMS]),
        more_items=len(items[_MOST_ITEMS:]),
        pick_up=_safe(work.pick_up, 200) or facts.pick_up,
    )
    return _fitted(worded)


def _current_work(events: Sequence[Event]) -> Sequence[Event]:
    """A long session holds several tasks. A new request after a commit starts the next."""
    start, shipped = 0, False
    for position, event in enumerate(events):
        if _ships(event):
            shipped = True
        elif event.paths:
            shipped = False
        elif shipped and _sets_a_task(event):
            start, shipped = position, False
    return events[start:]


def _ships(event: Event) -> bool:
    return bool(event.ok and _SHIPPED.search(event.command))


def _sets_a_task(event: Event) -> bool:
    return _is_request(event) and bool(_TASK.search(_gist(event.text)))


def _is_request(event: Event) -> bool:
    if event.role != "human":
        return False
    gist = _gist(event.text)
    return len(gist.encode()) >= 25 and not _FAREWELL.fullmatch(gist) and not _PAUSE.search(gist)


def _unfinished(events: Sequence[Event], checks: list[Check], items: list[str]) -> bool:
    last = events[-1]
    turns = [event for event in events if event.role == "human"]
    if _PAUSE.search(turns[-1].text[-300:]):
        return True
    changes = [event for event in events if event.paths or _ships(event)]
    if not changes:
        return False  # only talk and reading: the next agent has nothing to take over
    if items:
        return True
    if last.role == "human":
        return not _FAREWELL.fullmatch(last.text.strip()[:100])
    if last.role == "assistant" and breaks_off(last.text):
        return True
    failing = any(check.ok is False and not check.stale for check in checks)
    return not _ships(changes[-1]) and (failing or _stops_mid_turn(events))


def _stops_mid_turn(events: Sequence[Event]) -> bool:
    """Most agents end a turn with words. Aider ends with its edits, as its other turns show."""
    last = events[-1]
    ends_with_edits = any(
        before.paths and after.role == "human" for before, after in pairwise(events)
    )
    return last.role == "tool" and not (last.paths and ends_with_edits)


def _files(work: Sequence[Event]) -> list[str]:
    return list(dict.fromkeys(path for event in reversed(work) for path in event.paths))


def _open_items(work: Sequence[Event]) -> list[str]:
    """From the closing words of each side. Lists before the last edit may have been worked off."""
    items: list[str] = []
    heard = set()
    for event in reversed(work):
        if event.paths:
            break
        if event.role != "tool" and event.role not in heard:
            heard.add(event.role)
            if event is work[-1] or event.role == "assistant" or _PAUSE.search(event.text):
                items += open_items(event.text)
    return items


def _pick_up(work: Sequence[Event], opening: Event, checks: list[Check], items: list[str]) -> str:
    last = work[-1]
    latest = next((event for event in reversed(work) if _is_request(event)), opening)
    if last is latest and last is not opening:
        return f'Answer the last request: "{_gist(last.text, 160)}"'
    if failing := next((check for check in checks if check.ok is False and not check.stale), None):
        return f"Make `{_safe(failing.command, 80)}` pass"
    if items:
        return "Start with the first open item"
    stopped = "The developer stopped the agent. " if last.signal else ""
    if last.role == "assistant" and breaks_off(last.text):
        stopped = f'The agent stopped at "{_gist(sentences(last.text)[-1], 100)}" '
    if latest is not opening:
        return f'{stopped}Continue from the last request: "{_gist(latest.text, 140)}"'
    if files := _files(work):
        return f"{stopped}Continue from the last edit, in `{_safe(files[0], 80)}`"
    return f"{stopped}Start from the objective; no edits were seen"


def _result(check: Check) -> str:
    details = [check.counts, "before the last edit" if check.stale else ""]
    detail = "; ".join(filter(None, details))
    result = f"`{_safe(check.command, 80)}` {_OUTCOMES[check.ok]}"
    return f"{result} ({detail})" if detail else result


def _link(events: Sequence[Event]) -> str:
    """The last one that a person gave or the agent opened. Others are just things it read."""
    for event in reversed(events):
        if event.role == "human" or _OPENS_REQUEST.search(event.command):
            for link in _LINK.findall(event.text):
                if _safe(link, 200) == link:
                    return str(link)
    return ""


def _quote(text: str) -> str:
    """The longest passage of the opening that names no internal address."""
    passages = without_internal_addresses(text[:1000]).split(MARK)
    return max(passages, key=lambda passage: len(passage[:300]))[:300].strip()


def _gist(text: str, width: int = 220) -> str:
    """As many whole opening sentences as fit."""
    first, *rest = sentences(_safe(_MARKUP.sub(" ", text), 2 * width))
    for sentence in rest:
        if len(first) >= 60 and len(first) + len(sentence) >= width:
            break
        first = f"{first} {sentence}"
    return _cut(first, width)


def _safe(text: str, width: int) -> str:
    # Cleaned before it is cut, or half of a secret would no longer be recognised.
    text = without_internal_addresses(redact(one_line(text)))
    return _cut(_HOME.sub("~", text), width)


def _cut(text: str, width: int) -> str:
    """`width` is in bytes, as the token estimate is."""
    if len(text.encode()) <= width:
        return text
    kept = text.encode()[: width - 3].decode(errors="ignore")
    words, _, last = kept.rpartition(" ")
    return f"{words if words and len(last) < 20 else kept}…"


def _fitted(handoff: Handoff) -> Handoff:
    """Give up what `git status` can tell first, and the open items last."""
    while _tokens(handoff) > _MOST_TOKENS:
        if len(handoff.files) > 2:
            handoff = replace(handoff, files=handoff.files[:-1], more_files=handoff.more_files + 1)
        elif len(handoff.verified) > 1:
            handoff = replace(handoff, verified=handoff.verified[:-1])
        elif len(handoff.open_items) > 1:
            handoff = replace(
                handoff, open_items=handoff.open_items[:-1], more_items=handoff.more_items + 1
            )
        else:
            break
    return handoff


def _tokens(handoff: Handoff) -> int:
    items = [item for part in handoff.parts.values() for item in part]
    return estimate_tokens("; ".join([handoff.objective, *items, handoff.link]))
