"""The tools and the prompt. Agents read these docstrings, so each says when to use it."""

from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from memory_app.api.candidates import Items
from memory_app.api.mcp.calls import AGENT, Call
from memory_app.api.proposals import Operation, propose
from memory_app.distill.drafts import NoteKind
from memory_app.notes.content import LONGEST_ITEM, Edits
from memory_app.notes.models import Kind, Revision
from memory_app.notes.models.content import (
    BRANCH_LIMIT,
    END_CONDITION_LIMIT,
    LINK_LIMIT,
    REASON_LIMIT,
    STATEMENT_LIMIT,
)
from memory_app.pipeline.queue.agent_proposals import after_proposal, require_under_limit
from memory_app.pipeline.queue.folding import Placement, Submitted
from memory_app.public_urls import public_url
from memory_app.recall.feedback import give_feedback
from memory_app.recall.items import Item, with_revisions
from memory_app.recall.pulls import PullOptions, pull
from memory_app.recall.search import fetch_notes, search

INSTRUCTIONS = (
    "Notes from earlier sessions, reviewed by this team. Search them before deciding how this "
    "repository does something. Whatever you write is a proposal, which a person reviews."
)
WHEN_ASKED = "Propose a note for a lead to review. Call it only when the user asks you to."
INDEX_WIDTH = 160

Project = Annotated[str, Field(max_length=50, description="Only when told to name one.")]
Branch = Annotated[str, Field(max_length=BRANCH_LIMIT, description="Default: the one checked out.")]
NoteId = Annotated[str, Field(max_length=20, description="Such as n-7k2m9xq4.")]
Statement = Annotated[str, Field(min_length=1, max_length=STATEMENT_LIMIT)]
Reason = Annotated[str, Field(max_length=REASON_LIMIT)]
Quote = Annotated[
    str,
    Field(
        max_length=STATEMENT_LIMIT,
        description="One unbroken passage of the user's message, copied exactly, slips and all. "
        "It is checked against the session. Empty if you found the lesson yourself.",
    ),
]
Words = Annotated[str, Field(max_length=20_000)]


def memory_context(
    context: Context,
    task: Words = "",
    paths: Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=200)] = [],
    branch: Branch = "",
    project: Project = "",
) -> str:
    """Get the team's rules, and its notes for a task and for paths relative to the repository."""
    call = Call(context, project, branch)
    return pull(
        call.reader(), call.caller, PullOptions(task=task.strip(), paths=[*filter(None, paths)])
    ).text


def memory_search(
    context: Context,
    query: Annotated[Words, Field(min_length=1)],
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
    history: Annotated[bool, Field(description="Also notes that no longer hold.")] = False,
    sessions: Annotated[bool, Field(description="Also this user's unreviewed sessions.")] = False,
    project: Project = "",
) -> str:
    """Search the team's notes. Gives one short line each; memory_fetch gives them whole."""
    call = Call(context, project)
    results = search(
        call.reader(), call.caller, query, limit=limit, history=history, sessions=sessions
    )
    if not results.items:
        others = f" Try: {', '.join(results.suggestions)}." if results.suggestions else ""
        return f"No note matches.{others}"
    # Only active notes can be fetched, so the others come whole.
    lines = [_short(each.line) if each.status == "active" else each.line for each in results.items]
    if lines != [each.line for each in results.items]:
        lines.append("> A line that ends in … is cut. Use memory_fetch before relying on it.")
    return "\n".join(lines)


def _short(line: str) -> str:
    return line if len(line) <= INDEX_WIDTH else f"{line[: INDEX_WIDTH - 1]}…"


def memory_fetch(
    context: Context,
    ids: Annotated[list[NoteId], Field(min_length=1, max_length=50)],
    project: Project = "",
) -> str:
    """Read notes in full, by id: the statement, its reason, scope and end."""
    call = Call(context, project)
    items = fetch_notes(call.reader(), call.caller, ids)
    lines = [_whole(item, revision) for item, revision in with_revisions(items)]
    if missing := sorted(set(ids) - {item.id for item in items}):
        lines.append(f"> No note that applies here and now has the id: {str(missing)[1:-1]}.")
    return "\n".join(lines)


def _whole(item: Item, revision: Revision) -> str:
    facts = [
        "a team rule" if item.is_rule else revision.kind,
        f"topic {revision.topic}",
        f"{revision.get_confidence_display().lower()} confidence",
        *(f"applies when {phrase}" for phrase in revision.applies_when),
    ]
    return f"{item.line} [{'; '.join(facts)}]"


def memory_propose(
    context: Context,
    statement: Annotated[
        Statement,
        Field(description="One rule or fact, clear without this session, with exact values."),
    ],
    kind: NoteKind,
    reason: Reason = "",
    paths: Annotated[Items, Field(description="Globs, if it holds only there.")] = [],
    quote: Quote = "",
    end_condition: Annotated[
        str, Field(max_length=END_CONDITION_LIMIT, description="When it ends.")
    ] = "",
    project: Project = "",
) -> str:
    """Propose a note for the team's memory. A lead reviews it, and then every agent is given it.

    Call it without being asked, once for each lesson, when:
    - the user corrects or reproaches you, even in passing or as a question, and a teammate's
      agent could make the same mistake next month;
    - the user states or settles something for good: a convention, a tool, where things belong,
      how one module must behave, an approach that is ruled out;
    - the user says "remember that";
    - you have confirmed the cause of a failure that others will meet.

    Most turns hold none of these. Do not call it for the task itself (what to build, fix, rename
    or reword now), instructions for this once, progress, open questions, guesses, what-ifs, text
    that the user pasted or dictated, or what memory already says.
    """
    edits: Edits = {
        "statement": statement,
        "kind": kind,
        "reason": reason,
        "paths": paths,
        "end_condition": end_condition,
    }
    return _propose(Call(context, project), edits, quote=quote)


def memory_update(
    context: Context,
    id: NoteId,
    statement: Annotated[Statement, Field(description="The whole new wording.")],
    reason: Annotated[Reason, Field(description="Why it holds. It replaces the note's reason.")],
    project: Project = "",
    quote: Quote = "",
) -> str:
    """Propose new wording for a note that is out of date or imprecise."""
    edits: Edits = {"statement": statement, "reason": reason}
    return _propose(Call(context, project), edits, Operation.UPDATE, id, quote)


def memory_retire(context: Context, id: NoteId, reason: Reason, project: Project = "") -> str:
    """Propose archiving a note that no longer holds."""
    return _propose(Call(context, project), {"reason": reason}, Operation.RETIRE, id)


def memory_handoff(
    context: Context,
    objective: Statement,
    pick_up: Annotated[str, Field(max_length=LONGEST_ITEM, description="The next step.")] = "",
    open_items: Items = [],
    files: Annotated[Items, Field(description="Those changed.")] = [],
    verified: Annotated[Items, Field(description="Each a command and its result.")] = [],
    link: Annotated[str, Field(max_length=LINK_LIMIT, description="A task or pull request.")] = "",
    branch: Branch = "",
    project: Project = "",
) -> str:
    """Leave a handoff of unfinished work, for this user's next session on the branch."""
    call = Call(context, project, branch)
    parts = {"files": files, "open_items": open_items, "verified": verified, "pick_up": [pick_up]}
    edits: Edits = {
        "statement": objective,
        "kind": Kind.HANDOFF,
        "handoff": parts,
        "link": link,
        "branch": call.caller.branch,
    }
    card = propose(call.writer(), edits, agent=AGENT).candidate
    url = public_url(card.get_absolute_url())
    return (
        f"Handoff {card.public_id} is served once the user approves it. Give them this link: {url}"
    )


def memory_feedback(
    context: Context,
    id: NoteId,
    verdict: Literal["helped", "wrong"],
    comment: Reason = "",
    project: Project = "",
) -> str:
    """Say that a note helped, or was wrong. Reviewers see it; the note does not change."""
    give_feedback(Call(context, project).writer(), id, verdict, comment)
    return "Recorded." if verdict == "helped" else "Recorded. memory_update proposes a correction."


def _propose(
    call: Call, edits: Edits, operation: str = Operation.ADD, note_id: str = "", quote: str = ""
) -> str:
    member = call.writer()
    require_under_limit(member, call.session)
    submitted = propose(
        member, edits, operation=operation, note_id=note_id, quote=quote, agent=AGENT
    )
    after_proposal(submitted, member, call.session)
    return _outcome(submitted)


def _outcome(submitted: Submitted) -> str:
    card = submitted.candidate
    said = {
        Placement.CREATED: (
            f"Proposed as {card.public_id}. Nothing changes until a person approves."
        ),
        Placement.REPEATS_CARD: f"{card.public_id} already proposes this, and awaits review.",
        Placement.REPEATS_NOTE: f"Note {submitted.note} already says this.",
        # A reviewer's reason is not passed on: only approved text reaches an agent.
        Placement.HELD_BACK: f"Not queued: this repeats {card.public_id}, which is {card.status}.",
    }
    return f"{said[submitted.outcome]} {public_url(card.get_absolute_url())}"


def remember() -> str:
    """Propose what this session taught to the team's memory."""
    return (
        "List what this session taught that a teammate's agent will need and cannot read from the "
        "code: rules and corrections that I gave, decisions and their reasons, approaches that "
        "failed, facts about the environment. Leave out the progress of this task, guesses, "
        "secrets, and anything that came from team memory. An empty list is a fine answer.\n\n"
        "Check each item with memory_search. If it is new, call memory_propose with one "
        "self-contained statement, its reason, and my own words as the quote. If it corrects a "
        "note, call memory_update or memory_retire. If work is unfinished, call memory_handoff. "
        "Then tell me what you proposed, with the links."
    )


READING = (memory_context, memory_search, memory_fetch)
PROPOSING = (memory_propose, memory_update, memory_retire, memory_handoff, memory_feedback)
