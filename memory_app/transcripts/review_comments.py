"""A person's review comments, taken out of the forms that tools put around them."""

import re

_DIFF_COMMENT = re.compile(r"^## (?:User )?Comment \d+.*\n", re.MULTILINE)
_ITS_WORDS = re.compile(r"^Comment:", re.MULTILINE)
_NEXT_SECTION = re.compile(r"^# [A-Z][^\n]{0,60}:$", re.MULTILINE)

_PLAN_FEEDBACK = re.compile(r"^# Plan Feedback$", re.MULTILINE)
_PLAN_ITEM = re.compile(r"^#{2,3} \d+\. ", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
_STOCK_COMMENT = "I don't want this in the plan."


def diff_comments(context: str) -> list[str]:
    """Codex: each `## User Comment N` has a file, lines and a hunk, then `Comment:` and words."""
    comments = []
    for entry in _DIFF_COMMENT.split(context)[1:]:
        if label := _ITS_WORDS.search(entry):
            comments.append(_NEXT_SECTION.split(entry[label.end() :])[0].strip())
    return comments


def plan_comments(text: str) -> str | None:
    """Plannotator and its kin: numbered items that cite the plan, each with a comment after `>`.

    None if the text is no such form.
    """
    heading = _PLAN_FEEDBACK.search(text)
    items = _PLAN_ITEM.split(text[heading.end() :])[1:] if heading else []
    if not items:
        return None
    comments = map(_plan_comment, items)
    return "\n\n".join(words for words in comments if words and words != _STOCK_COMMENT)


def _plan_comment(item: str) -> str:
    # The cited passage is in quotation marks or a fence, and may have `>` lines of its own.
    title, _, body = item.partition("\n")
    if ': "' in title and '"\n>' in item:
        body = item[item.index('"\n>') + 2 :]
    elif body.startswith(("```", "**")):
        body = body.rpartition("```\n")[2]
    words = f"\n{body}".partition("\n>")[2].partition("\n---\n")[0].removesuffix("\n---")
    return _QUOTE_MARK.sub("", words).strip()
