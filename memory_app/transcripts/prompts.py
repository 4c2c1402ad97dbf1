"""Tell what a person typed from what merely has the user role."""

import re

from memory_app.transcripts.review_comments import diff_comments, plan_comments

# Elements that agents, editors and their wrappers put in or beside a prompt.
_WRAPPER = re.compile(
    r"<(system[-_](?:reminder|instructions?|notification)|ide_[a-z_]{1,30}|pasted_content"
    r"|user-prompt-submit-hook|teammate-message|task-notification|local-command-[a-z]{1,10}"
    r"|bash-std(?:out|err)|user_(?:instructions|shell_command|action|info)|environment_context"
    r"|turn_aborted|subagent_notification|skill(?:-context)?|recommended_plugins"
    r"|codex_(?:internal_context|delegation)|hook_(?:context|prompt)|session_context"
    r"|state_snapshot|current_datetime|attached_files|heartbeat|scheduled-task"
    r"|send_user_message_question_reply)(?=[\s>])"
)
# These come with instructions to the model after the closing tag.
_NOTIFICATIONS = (
    *("<task-notification>", "<teammate-message", "<codex_delegation"),
    *("<heartbeat>", "<scheduled-task"),
)
_EDITOR_CONTEXT = (
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    "# Selected text:",
    "# Diff comments:",
)
_GENERATED_OPENINGS = (
    "# AGENTS.md instructions",
    "Caveat: The messages below were generated",
    "Implement the following plan:",
    "PLEASE IMPLEMENT THIS PLAN",
    "Stop hook feedback",
    "This session is being continued from a previous conversation",
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions",
)
# These stand under a title or a skill's body.
_GENERATED_LINE = re.compile(
    "\n(?:Base directory for this skill:"
    "|Implement the plan as specified, it is attached for your reference)"
)
_REQUEST = re.compile(r"## My request(?: for Codex)?:")  # Codex puts an editor's context before it
_REFERENCED_FILES = "--- Content from referenced files ---"  # Gemini appends each `@file`
_HEADING = re.compile(r"^#{1,3} \S", re.MULTILINE)


def typed_text(text: str) -> str:
    """What is left of a user-role message without injected text; "" if nobody typed it."""
    if text.lstrip().startswith(_NOTIFICATIONS):
        return ""
    text = text.partition(_REFERENCED_FILES)[0]
    if "# " in text:
        text = _without_context(text)
    text = (_without_wrappers(text) if "<" in text else text).strip()
    return (
        "" if text.startswith(_GENERATED_OPENINGS) or _GENERATED_LINE.search(f"\n{text}") else text
    )


def is_template(text: str) -> bool:
    """Whether a prompt is laid out like a command's Markdown file, which some agents expand."""
    return len(text) > 400 and text.lstrip().startswith("#") and len(_HEADING.findall(text)) >= 3


def element(text: str, tag: str) -> str:
    """The content of the first `<tag>`, or ""."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _without_context(text: str) -> str:
    """The request and the review comments, without the files and plans that they are about."""
    # The last marker that starts a line counts, since selected text may hold one too.
    markers = [found for found in _REQUEST.finditer(text) if _starts_a_line(found)]
    if markers:
        context, request = text[: markers[-1].start()], text[markers[-1].end() :]
        return "\n\n".join([*diff_comments(context), request.strip()])
    if text.lstrip().startswith(_EDITOR_CONTEXT):
        return "\n\n".join(diff_comments(text))
    if text.lstrip().startswith(("# Plan Feedback", "YOUR PLAN WAS NOT APPROVED")):
        comments = plan_comments(text)
        return text if comments is None else comments
    return text


def _starts_a_line(found: re.Match[str]) -> bool:
    return found.start() == 0 or found.string[found.start() - 1] == "\n"


def _without_wrappers(text: str) -> str:
    kept = []
    unclosed: set[str] = set()
    position = 0
    for opening in _WRAPPER.finditer(text):
        closing = f"</{opening[1]}"
        if opening.start() < position or closing in unclosed:
            continue
        end = text.find(closing, opening.end())
        if end >= 0:
            kept.append(text[position : opening.start()])
            position = text.find(">", end) + 1 or len(text)
        elif len(unclosed) > 20 or not text[: opening.start()].strip():
            return "".join(kept)
        else:
            unclosed.add(closing)  # someone is talking about the tag
    return "".join([*kept, text[position:]])
