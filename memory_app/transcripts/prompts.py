"""Tell what a person typed from what merely has the user role."""

import re

# Elements that agents, editors and their wrappers put in or beside a prompt.
_WRAPPER = re.compile(
    r"<(system[-_](?:reminder|instructions?|notification)|ide_[a-z_]{1,30}|pasted_content"
    r"|user-prompt-submit-hook|teammate-message|task-notification|local-command-[a-z]{1,10}"
    r"|bash-std(?:out|err)|user_(?:instructions|shell_command|action|info)|environment_context"
    r"|turn_aborted|subagent_notification|skill(?:-context)?|recommended_plugins"
    r"|codex_(?:internal_context|delegation)|hook_(?:context|prompt)|session_context"
    r"|state_snapshot|current_datetime|attached_files)(?=[\s>])"
)
_GENERATED_OPENINGS = (
    "# AGENTS.md instructions",
    "Caveat: The messages below were generated",
    "Implement the following plan:",
    "PLEASE IMPLEMENT THIS PLAN",
    "Stop hook feedback",
    "This session is being continued from a previous conversation",
    "Base directory for this skill:",
)
# These come with instructions to the model after the closing tag.
_NOTIFICATIONS = ("<task-notification>", "<teammate-message", "<codex_delegation")
_REFERENCED_FILES = "--- Content from referenced files ---"  # Gemini appends each `@file`
_HEADING = re.compile(r"^#{1,3} \S", re.MULTILINE)


def typed_text(text: str) -> str:
    """What is left of a user-role message without injected text; "" if nobody typed it."""
    if text.lstrip().startswith(_NOTIFICATIONS):
        return ""
    text = text.partition(_REFERENCED_FILES)[0]
    text = (_without_wrappers(text) if "<" in text else text).strip()
    return "" if text.startswith(_GENERATED_OPENINGS) else text


def is_template(text: str) -> bool:
    """Whether a prompt is laid out like a command's Markdown file, which some agents expand."""
    return len(text) > 400 and text.lstrip().startswith("#") and len(_HEADING.findall(text)) >= 3


def element(text: str, tag: str) -> str:
    """The content of the first `<tag>`, or ""."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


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
