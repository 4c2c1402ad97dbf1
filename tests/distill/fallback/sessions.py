"""Short ways to write a session for the fallback."""

from dataclasses import replace

from memory_app.distill.checks import verified
from memory_app.distill.drafts import Chunk
from memory_app.distill.fallback import FallbackDistiller
from memory_app.transcripts.events import Event


def agent(text):
    return Event("", "assistant", text)


def ran(command, output="", *, ok=True):
    return Event("", "tool", output, tool="Bash", command=command, ok=ok)


def edited(*paths):
    return Event("", "tool", "", tool="Edit", ok=True, paths=paths)


def distill(*steps, earlier=0):
    """A string is a human turn. Whatever is drafted must also pass the shared checks."""
    events = [
        Event(str(n), "human", step) if isinstance(step, str) else replace(step, id=str(n))
        for n, step in enumerate(steps)
    ]
    chunk = Chunk(events[earlier:], events[:earlier])
    drafts = FallbackDistiller().distill(chunk)
    assert len(verified(drafts, chunk)) == len(drafts)
    return drafts


def statements(*steps, **options):
    return [draft.statement for draft in distill(*steps, **options)]
