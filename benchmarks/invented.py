"""Invented sessions for the fault and load runs. A seed and a number always give the same one."""

from dataclasses import dataclass
from random import Random
from typing import Any

EVENTS = 20
RULE_IN = 4  # one session in this many states a rule
RULES = [
    "Always run the {} {} before you change the {} {}.",
    "From now on, keep every {} {} next to its {} {}.",
    "Always name the {} {} after the {} {}.",
    "From now on, document each {} {} in the {} {}.",
]
THINGS = ["parser", "fixture", "report", "schema", "widget", "ledger", "exporter", "template"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


@dataclass(frozen=True)
class Invented:
    id: str
    events: list[dict[str, Any]]
    rule: str  # "" if it teaches nothing
    ends: bool  # otherwise it goes idle, and only a sweep finds it

    def uploads(self) -> list[dict[str, Any]]:
        """In two parts, as a hook sends it."""
        named, half = {"agent": "claude-code", "id": self.id, "branch": "main"}, EVENTS // 2
        return [
            named | {"events": self.events[:half]},
            named | {"events": self.events[half:], "ended": self.ends},
        ]


def session(seed: int, number: int) -> Invented:
    """Every fifth rule is also stated by the next session, so that two workers race to fold it."""
    random, name = Random(f"{seed} session {number}"), f"invented-{seed}-{number}"
    stated = number % RULE_IN == 0 or number % (5 * RULE_IN) == 1
    rule = _rule(Random(f"{seed} rule {number // RULE_IN}")) if stated else ""
    steps = [step for _ in range(EVENTS // 5) for step in _turn(random)]
    if rule:
        steps[random.randrange(1, EVENTS // 5) * 5]["text"] = rule
    events = [step | {"id": f"e{n}", "origin": f"{name}-{n}"} for n, step in enumerate(steps)]
    return Invented(name, events, rule, ends=number % 10 != 9)


def _rule(random: Random) -> str:
    one, other = random.sample(THINGS, 2)
    return random.choice(RULES).format(_word(random), one, _word(random), other)


def _turn(random: Random) -> list[dict[str, Any]]:
    name, thing = _word(random), random.choice(THINGS)
    source = "\n".join(f"def {_word(random)}(rows):\n    return sorted(rows)" for _ in range(12))
    tool = {"role": "tool", "tool": "Bash", "ok": True}
    return [
        {"role": "human", "text": f"What does the {thing} in src/{name}.py return?"},
        {"role": "assistant", "text": f"I will read src/{name}.py and run its tests."},
        tool | {"command": f"cat src/{name}.py", "text": source},
        tool | {"command": f"pytest tests/test_{name}.py", "text": "12 passed in 0.31s"},
        {"role": "assistant", "text": f"The {thing} returns its rows, sorted."},
    ]


def _word(random: Random) -> str:
    return "".join(random.choices(SYLLABLES, k=4))
