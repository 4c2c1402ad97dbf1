"""Kinds of work, which join a task to the notes about it when the two share no word.

"Bump sharp to 0.35" never says "lockfile", and a small embedding model does not know that one
calls for the other. Each activity lists the words that notes about it use, and the further words
by which only tasks announce it.
"""

import re
from collections.abc import Iterable

from memory_app.text.terms import Word, terms

# Activities are indexed beside terms, and no term starts with this.
MARK = "@"
_TO_VERSION = re.compile(r"\bto (?:v\d|\d+\.\d+\b)")

# name: (words of notes and tasks alike, words of tasks only)
_ACTIVITIES = {
    "dependencies": (
        "dependency deps lockfile upgrade bump vendored dependabot renovate",
        "downgrade pin unpin library cve outdated",
    ),
    "tests": (
        "test assert assertion mock fixture snapshot coverage pytest jest vitest e2e",
        "flaky prove verify reproduce regression cover stub spec",
    ),
    "documentation": (
        "docs documentation readme docstring guide markdown md tutorial",
        "describe explain mention typo clarify howto write-up",
    ),
    "examples": ("example demo sample snippet", "showcase tutorial walkthrough illustrate"),
    "comments": ("comment docstring jsdoc javadoc godoc", "annotate todo"),
    "messages": (
        "message user-facing wording actionable output localize",
        "reword print confusing clearer unclear unhelpful tell notify notification popup warn say",
    ),
    "errors": (
        "error exception raise throw catch panic failure",
        "crash swallow silently traceback fail",
    ),
    "validation": (
        "validate validation invalid sanitize",
        "reject malformed negative empty refuse",
    ),
    "settings": (
        "setting config configuration option default",
        "toggle customise customize knob env opt-in",
    ),
    "interfaces": (
        "parameter argument prop field property schema signature",
        "param kwarg attribute expose option",
    ),
    "types": (
        "type typing annotation mypy pyright typescript cast literal",
        "untyped checker typecheck generic hint",
    ),
    "linting": (
        "lint linter eslint ruff prettier clippy formatter",
        "reformat suppress silence noqa",
    ),
    "compatibility": (
        "deprecate backward compatibility breaking alias",
        "rename legacy obsolete sunset",
    ),
    "cleanup": (
        "refactor duplicate unused dead helper reuse extract",
        "cleanup tidy simplify dedupe consolidate unify stale leftover",
    ),
    "database": (
        "database db migration sql postgres postgresql mysql sqlite orm transaction",
        "column backfill query",
    ),
    "endpoints": ("endpoint route handler http graphql openapi controller", "webhook url"),
    "security": (
        "security secret credential auth authentication authorization permission password",
        "login oauth sso leak vulnerability xss csrf injection",
    ),
    "performance": (
        "performance cache latency expensive benchmark optimize memoize",
        "slow speed faster lag sluggish",
    ),
    "concurrency": (
        "async await concurrency thread race mutex deadlock goroutine promise",
        "hang parallel cancel freeze",
    ),
    "logging": ("log logger telemetry metric tracing span observability", "otel monitor debug"),
    "releases": (
        "release changelog changeset publish deploy deployment semver",
        "ship rollout rollback hotfix production staging",
    ),
    "automation": ("ci workflow pipeline", "runner job jenkins nightly"),
    "commits": ("commit pr branch rebase merge git", "push squash cherry-pick"),
    "styling": (
        "css style theme color colour layout stylesheet",
        "padding margin font border spacing dark hover width height align responsive",
    ),
    "accessibility": ("accessibility a11y aria keyboard focus", "screenreader contrast tab"),
    "translation": (
        "i18n l10n locale localize translation rtl",
        "language french german spanish chinese japanese arabic",
    ),
    "files": ("path directory folder filesystem symlink", "dir filename"),
    "platforms": ("windows macos linux posix cross-platform", "mac wsl ubuntu"),
    "time": ("timezone utc datetime timestamp", "date dst midnight clock"),
}
# Stemming makes "locale" of "locally" and "responsive" of "response", so these must be spelled out.
_SPELLINGS = {
    terms(word)[0]: re.compile(spelling, re.IGNORECASE)
    for word, spelling in {
        "actionable": "actionable",
        "authorization": "authori[sz]",
        "dependency": "dependenc",
        "locale": "local(?:e|i[sz])",
        "production": "production",
        "responsive": "responsive",
        "setting": "setting",
        "wording": "wording",
    }.items()
}


def _by_term(*, in_tasks: bool) -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for name, (shared, of_tasks) in _ACTIVITIES.items():
        for word in f"{shared} {of_tasks if in_tasks else ''}".split():
            table.setdefault(terms(word)[-1], []).append(MARK + name)
    return table


_IN_NOTES = _by_term(in_tasks=False)
_IN_TASKS = _by_term(in_tasks=True)


def note_activities(found: Iterable[Word]) -> list[str]:
    """The activities that a note's words belong to, once for each such word."""
    return _activities(found, _IN_NOTES)


def task_activities(task: str, found: Iterable[Word]) -> list[str]:
    activities = set(_activities(found, _IN_TASKS))
    if _TO_VERSION.search(task):
        activities.add(f"{MARK}dependencies")
    return sorted(activities)


def _activities(found: Iterable[Word], table: dict[str, list[str]]) -> list[str]:
    return [
        activity
        for word, its_terms in found
        for term in its_terms
        if term in table and (term not in _SPELLINGS or _SPELLINGS[term].search(word))
        for activity in table[term]
    ]
