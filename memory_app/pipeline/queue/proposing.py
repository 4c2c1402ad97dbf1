"""The one way for the API, MCP, rule files and `memory check` to propose a change."""

from django.db import transaction

from memory_app.notes.candidates import build_candidate, free_topic
from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate, Kind, Revision
from memory_app.pipeline.queue import matching, quotes
from memory_app.pipeline.queue.folding import Submitted, fold
from memory_app.pipeline.queue.handoffs import store_handoff
from memory_app.pipeline.queue.judging import judge_later
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project, User

Source = Candidate.Source


def submit(
    project: Project,
    author: User,
    edits: Edits,
    *,
    source: str,
    operation: str = Candidate.Operation.ADD,
    target: Revision | None = None,
    quote: str = "",
    place: str = "",
    agent: str = "",
) -> Submitted:
    """Validate, fold and rank a proposal. Raises ValidationError. Call it outside a transaction.

    `quote` and `place` (a link, or file:line) are its evidence; without them, its own words are.
    Name the `agent` if one wrote it: an agent that repeats a note does not corroborate it.
    """
    agent = agent or ("bot" if author.is_bot else "")
    card = build_candidate(project, author, source, edits, operation=operation, target=target)
    card.explicit = source == Source.PROPOSED and not agent
    own_words = card.reason if operation == Candidate.Operation.RETIRE else card.statement
    evidence = quotes.from_proposal(author, quote or own_words or card.statement, place, agent)
    if card.kind == Kind.HANDOFF and operation == Candidate.Operation.ADD:
        return store_handoff(card, evidence)
    matching.prepare(project, card.statement)
    with transaction.atomic():
        lock_projects([project.pk])
        if not (target or edits.get("topic")):  # a proposal made meanwhile may have taken it
            card.topic = free_topic(project, card.topic)
        submitted = fold(card, evidence)
        assert submitted, "`fold` drops only quotes of a session's agent or tools."
        judge_later(submitted.candidate)
    return submitted
