"""Drafts from a command that failed and then worked in another form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory_app.distill.drafts import Draft
from memory_app.distill.topics import suggest_topic
from memory_app.text.strings import one_line
from memory_app.transcripts.events import Event

SCORE = 0.4
MAX_COMMAND_CHARACTERS = 120
TRIES = 4  # a failure further back than this is another story

_PLUMBING = re.compile(r"\s*(?:2>&1|2>/dev/null|\|\s*(?:head|tail)\b[^|;&]*)")
_ABSOLUTE_CD = re.compile(r"^cd [\"']?[/~]\S* && ")
_ASSIGNMENT = re.compile(r"[A-Z][A-Z0-9_]*=\S*")
# Looking around fails all the time, and teaches nothing about the project.
_LOOKS_AROUND = re.compile(
    r"ls|cat|cd|grep|rg|find|fd|head|tail|sed|awk|echo|wc|which|test|diff|git|gh|curl|jq|rm|mv|cp|"
    r"mkdir|kill|pkill|sleep"
)
# Getting past a check by force is no lesson to pass on, and one laptop's paths help nobody else.
_UNFIT = re.compile(
    r"--(?:no-verify|force|insecure|help|version|break-system-packages)|\bsudo\b|REDACTED|[`\n|;]|"
    r"<<|\$\(|(?:^|[ =\"'])(?:~|/(?:Users|home|tmp|private|var)/)| -[ce] [\"']",
    re.IGNORECASE,
)
_SETUP_FAULT = re.compile(
    r"command not found|: not found|not recognized as|no module named|cannot find module|"
    r"missing script|unknown command|no rule to make target|connection refused|ECONNREFUSED|"
    r"ERESOLVE|EUNSUPPORTEDPROTOCOL|ERR_OSSL|is not set|not configured|environment variable|"
    r"ImproperlyConfigured|KeyError: '[A-Z_]+'|must be set|out of memory|permission denied|"
    r"externally.managed|requires (?:python|node|go)|could not (?:find|read) package\.json|"
    r"no configuration file|build constraints exclude|could not connect",
    re.IGNORECASE,
)
_WRAPPER = re.compile(
    r"(?:(?:cd|source|\.|export|nvm use) \S+ && ?|(?:env )?[A-Z][A-Z0-9_]*=\S* ?)*(?:\S+ (?:run|"
    r"exec|-m)(?: .*)?|docker compose (?:run|exec) .*|npx|bunx|pnpm|yarn)?"
)
_SAME_JOB = (
    {"npm", "pnpm", "yarn", "bun"},
    {"npx", "pnpx", "bunx"},
    {"python", "python3", "py"},
    {"pip", "pip3"},
    {"make", "gmake", "just"},
    {"docker", "podman"},
    {"gradle", "./gradlew"},
    {"mvn", "./mvnw"},
)


@dataclass(frozen=True, slots=True)
class _Run:
    event: Event
    words: tuple[str, ...]
    fault: str  # the line of output that blames the set-up


def command_drafts(events: Sequence[Event]) -> Iterator[Draft]:
    recent: list[_Run] = []
    for event in events:
        if event.paths:
            recent.clear()  # from here on it may be the edit that made the difference
        if event.role != "tool" or not event.command or event.signal:
            continue
        run = _read(event)
        if event.ok and not run.fault:
            failures = (earlier for earlier in recent if earlier.fault and _mends(run, earlier))
            if failed := next(failures, None):
                yield _draft(failed, run)
                recent.clear()
            elif {"install", "add", "sync"} & set(run.words):
                recent.clear()  # likewise the installation
        recent = [*recent, run][-TRIES:]


def _read(event: Event) -> _Run:
    command = _ABSOLUTE_CD.sub("", event.command.strip())
    fits = len(command) <= MAX_COMMAND_CHARACTERS
    bare = _PLUMBING.sub("", command) if fits else ""
    # A pipe hides the exit status, so there the output has to tell.
    suspect = fits and (event.ok is False or bare != command)
    lines = event.text.splitlines() if suspect else []
    fault = next((line for line in lines if _SETUP_FAULT.search(line)), "")
    return _Run(event, () if _UNFIT.search(bare) else tuple(bare.split()), one_line(fault))


def _mends(worked: _Run, failed: _Run) -> bool:
    """Whether it is the same job: under a runner or a variable, with a flag, or by a rival tool."""
    old, new = failed.words, worked.words
    program = next((word for word in old if not _ASSIGNMENT.fullmatch(word)), "")
    if not program or not new or old == new:
        return False
    if _LOOKS_AROUND.fullmatch(program) or (new[0] != "cd" and _LOOKS_AROUND.fullmatch(new[0])):
        return False
    if new[-len(old) :] == old:
        return bool(_WRAPPER.fullmatch(" ".join(new[: -len(old)])))
    if (old[0], *new[:2]) == ("docker-compose", "docker", "compose"):
        return old[1:] == new[2:]
    if set(old) < set(new):
        return all(word.startswith("-") for word in set(new) - set(old))
    rivals = any({old[0], new[0]} <= tools for tools in _SAME_JOB) or new[0].endswith(f"/{old[0]}")
    return rivals and [w for w in old[1:] if w != "run"] == [w for w in new[1:] if w != "run"]


def _draft(failed: _Run, worked: _Run) -> Draft:
    statement = f"Run `{' '.join(worked.words)}` instead of `{' '.join(failed.words)}`."
    # Only the matched words: the rest of the line is a tool's text, which anyone may have written.
    fault = _SETUP_FAULT.findall(failed.fault)[0]
    return Draft(
        statement=statement,
        kind="environment",
        topic=suggest_topic(statement, "environment"),
        quote=worked.event.command.strip(),
        event_id=worked.event.id,
        score=SCORE,
        reason=f'The other form failed with "{fault.strip(": ")}".',
    )
