"""Draft a handoff, with no model, from a session that stopped with work unfinished."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from memory_app.distill.addresses import without_internal_addresses
from memory_app.distill.progress import Check, checks_run, open_items, sentences
from memory_app.language.text import estimate_tokens, one_line
from memory_app.transcripts.events import Event
from memory_app.transcripts.redaction import redact

_MOST_TOKENS = 250
_MOST_FILES, _MOST_ITEMS, _MOST_CHECKS = 6, 5, 3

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
_OUT_OF_QUOTA = re.compile(r"^API Error|\b(?:hit|reached) your .{0,20}limit|usage limit", re.I)
_SHIPPED = re.compile(r"\bgit (?:-C \S+ )?(?:commit|push)\b|\bgh pr (?:create|merge)\b")
_LINK = re.compile(
    r"https://[\w.-]+/(?:[\w.-]+/){0,6}?"
    r"(?:(?:pull|pull-requests|merge_requests|issues)/\d+|(?:browse|issue)/[A-Z]+-\d+)"
)
_OPENS_REQUEST = re.compile(r"\b(?:gh pr|glab mr) create\b")
_HOME = re.compile(r"(?<![\w.])(?:/(?:Users|home)/|[A-Z]:\\Users\\)[^\s/\\]+")
_MARKUP = re.compile(r"```.*?(?:```|\Z)|</?[\w-]+>|\*\*|^#+ ", re.DOTALL | re.MULTILINE)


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
    more_files: int = 0

    @property
    def statement(self) -> str:
        """All of it on one line, as an agent is served it."""
        more = f" and {self.more_files} more" if self.more_files else ""
        parts = {
            "Objective": self.objective,
            "Changed": ", ".join(f"`{file}`" for file in self.files) + more,
            "Open": "; ".join(self.open_items),
            "Verified": "; ".join(self.verified) or "nothing",
            "Pick up": self.pick_up,
        }
        said = [f"{name}: {text.rstrip('.')}." for name, text in parts.items() if text]
        return " ".join([*said, f"See {self.link}"] if self.link else said)


def draft_handoff(events: Sequence[Event], branch: str, *, force: bool = False) -> Handoff | None:
    """None if the work looks finished. With `force`, None only if nobody asked for anything."""
    work = _current_work(events)
    requests = [event for event in work if event.role == "human" and _gist(event.text)]
    if not requests:
        return None
    files, checks, items = _files(work), checks_run(work), _open_items(work)
    if not (force or _unfinished(work, checks, items)):
        return None
    opening = next(filter(_states_a_task, requests), requests[0])
    handoff = Handoff(
        objective=_gist(opening.text),
        files=tuple(_safe(file, 80) for file in files[:_MOST_FILES]),
        more_files=len(files[_MOST_FILES:]),
        open_items=tuple(_safe(item, 120) for item in items[:_MOST_ITEMS]),
        verified=tuple(map(_result, checks[:_MOST_CHECKS])),
        pick_up=_pick_up(work, opening, checks, items),
        link=_link(events),
        branch=branch,
        quote=opening.text.strip()[:300],
        event_id=opening.id,
    )
    return _fitted(handoff)


def _current_work(events: Sequence[Event]) -> Sequence[Event]:
    """A long session holds several tasks. A new request after a commit starts the next."""
    start, shipped = 0, False
    for position, event in enumerate(events):
        if _ships(event):
            shipped = True
        elif event.paths:
            shipped = False
        elif shipped and _states_a_task(event):
            start, shipped = position, False
    return events[start:]


def _ships(event: Event) -> bool:
    return bool(event.ok and _SHIPPED.search(event.command))


def _states_a_task(event: Event) -> bool:
    if event.role != "human":
        return False
    gist = _gist(event.text)
    return len(gist.encode()) >= 25 and not _FAREWELL.fullmatch(gist) and not _PAUSE.search(gist)


def _unfinished(work: Sequence[Event], checks: list[Check], items: list[str]) -> bool:
    last = work[-1]
    turns = [event for event in work if event.role == "human"]
    if _PAUSE.search(turns[-1].text[-300:]):
        return True
    if not _files(work):
        return False  # only talk and reading: the next agent has nothing to take over
    if last.role == "human":
        return bool(items) or not _FAREWELL.fullmatch(last.text.strip()[:100])
    if items or _OUT_OF_QUOTA.search(last.text[:200]):
        return True
    committed = _ships(next(event for event in reversed(work) if event.paths or _ships(event)))
    failing = any(not check.ok and not check.stale for check in checks)
    return not committed and (last.role == "tool" or failing)


def _files(work: Sequence[Event]) -> list[str]:
    edits = (event for event in reversed(work) if event.ok is not False and not event.signal)
    paths = dict.fromkeys(path for event in edits for path in event.paths)
    # What lies outside the repository (plans, scratch files) is on one laptop only.
    return [path for path in paths if not re.match(r"[/~]|\.\.|[A-Za-z]:", path)]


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
    latest = next((event for event in reversed(work) if _states_a_task(event)), opening)
    if last is latest and last is not opening:
        return f'Answer the last request: "{_gist(last.text, 160)}"'
    if failing := next((check for check in checks if not check.ok and not check.stale), None):
        return f"Make `{_safe(failing.command, 80)}` pass"
    if items:
        return "Start with the first open item"
    stopped = "The developer stopped the agent. " if last.signal else ""
    if latest is not opening:
        return f'{stopped}Continue from the last request: "{_gist(latest.text, 160)}"'
    if files := _files(work):
        return f"{stopped}Continue from the last edit, in `{_safe(files[0], 80)}`"
    return f"{stopped}Start from the objective; no edits were seen"


def _result(check: Check) -> str:
    details = [check.counts, "before the last edit" if check.stale else ""]
    detail = "; ".join(filter(None, details))
    result = f"`{_safe(check.command, 80)}` {'passed' if check.ok else 'failed'}"
    return f"{result} ({detail})" if detail else result


def _link(events: Sequence[Event]) -> str:
    """The last one that a person gave or the agent opened. Others are just things it read."""
    for event in reversed(events):
        if event.role == "human" or _OPENS_REQUEST.search(event.command):
            for link in _LINK.findall(event.text):
                if _safe(link, 200) == link:
                    return str(link)
    return ""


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
    while estimate_tokens(handoff.statement) > _MOST_TOKENS:
        if len(handoff.files) > 2:
            handoff = replace(handoff, files=handoff.files[:-1], more_files=handoff.more_files + 1)
        elif len(handoff.verified) > 1:
            handoff = replace(handoff, verified=handoff.verified[:-1])
        elif len(handoff.open_items) > 1:
            handoff = replace(handoff, open_items=handoff.open_items[:-1])
        else:
            break
    return handoff
