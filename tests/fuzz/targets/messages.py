"""The same promises as for `transcripts`, with the bytes as a message's text.

Changing a file's bytes mostly breaks its JSON, and so seldom reaches the code that reads words.
"""

import random

from benchmarks.redaction import HARMLESS, SECRETS, invent
from tests.fuzz.targets import transcripts
from tests.transcripts.samples import claude, claude_tool, encode
from tests.transcripts.test_who_said_it import DIFF_COMMENTS, PLAN_FEEDBACK, REFUSAL, to_codex

_TEXTS = [invent(template, random.Random(0))[0] for template in SECRETS.values()]
SEEDS = [text.encode() for text in (*_TEXTS, *HARMLESS, DIFF_COMMENTS, PLAN_FEEDBACK, REFUSAL)]
WORDS = [*transcripts.WORDS, "[REDACTED]", "- [n-aaaaaaaa]", "## My request:", "\x1b[32m", "İ"]


def check(data):
    text = data.decode(errors="replace")
    plan = claude_tool("t1", "ExitPlanMode", {}, text, failed=True)
    transcripts.check(encode([*plan, claude("user", "u1", text)]))
    transcripts.check(encode(to_codex(text)))
