"""Copying, editing and validating content: on entry, and again at every decision."""

from collections.abc import Callable, Iterable, Mapping
from datetime import MAXYEAR, date, datetime
from typing import Any, TypedDict, TypeVar

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.text import slugify

from memory_app.common.globs import clean_glob
from memory_app.common.guards import GUARD_LISTS, literal_parts
from memory_app.judging.risk import risk_of
from memory_app.notes.models import Content, Kind
from memory_app.notes.models.content import HANDOFF_PARTS
from memory_app.teams.models import User
from memory_app.text.strings import fingerprint, one_line
from memory_app.transcripts.redaction import redact

C = TypeVar("C", bound=Content)

CONTENT_FIELDS = frozenset(field.name for field in Content._meta.fields)
TEXT_LIMITS = {
    field.name: field.max_length
    for field in Content.editable_fields()
    if isinstance(field, models.CharField | models.TextField) and not field.choices
}
LIST_FIELDS = [field.name for field in Content.editable_fields() if field.default is list]
MOST_ITEMS = 20
LONGEST_ITEM = 300


class Edits(TypedDict, total=False):
    """The types of `Content.editable_fields`, which a type checker cannot read from the model."""

    statement: str
    reason: str
    kind: str
    topic: str
    applies_when: list[str]
    link: str
    confidence: int
    paths: list[str]
    branch: str
    developer: User | None
    expires_at: datetime | None
    end_condition: str
    review_on: date | None
    guard: dict[str, Any]
    handoff: dict[str, list[str]]
    # On revisions only.
    delivery: str
    pinned: bool
    unverified: bool


def copy_content(source: Content, target: C) -> C:
    for field in Content._meta.fields:
        setattr(target, field.attname, getattr(source, field.attname))
    return target


def edit_content(content: C, edits: Edits) -> C:
    """Apply edits and tidy the result. A ValidationError names each field at fault."""
    for name, value in edits.items():
        setattr(content, name, value)
    for name in TEXT_LIMITS:
        setattr(content, name, redacted_line(getattr(content, name)))
    for name in LIST_FIELDS:
        setattr(content, name, _items(name, getattr(content, name)))
    content.topic = _topic(content.topic)
    content.paths = _globs("paths", content.paths)
    content.handoff = {
        part: items
        for part in HANDOFF_PARTS
        if (items := _items("handoff", content.handoff.get(part, ())))
    }
    content.guard = clean_guard(content.guard)
    content.fingerprint = fingerprint(content.statement)
    _validate(content)
    content.risk = next(filter(None, map(risk_of, _prose(content))), "")
    if content.judged_risky:
        flag_risky(content)
    return content


def flag_risky(content: Content) -> None:
    """Add a model's high-risk flag. Where the patterns name an area, that name stays."""
    content.judged_risky, content.risk = True, content.risk or "the team’s safeguards"


def clean_guard(guard: Mapping[str, Any]) -> dict[str, Any]:
    """The stored form, with no empty list. It is empty if it refuses nothing."""
    lists = {
        name: _items("guard", guard.get(name, ()), _literal if name == "text" else redacted_line)
        for name in GUARD_LISTS
    }
    lists["paths"] = _globs("guard", lists["paths"])
    for pattern in lists["commands"]:
        _check_command(pattern)
    kept: dict[str, Any] = {name: patterns for name, patterns in lists.items() if patterns}
    return kept | {"strict": True} if kept and guard.get("strict") else kept


def _literal(text: str) -> str:
    """A space at either end stays, since `var` without it would refuse `variable`."""
    line = redacted_line(text)
    return line and " " * text.startswith(" ") + line + " " * text.endswith(" ")


def _check_command(pattern: str) -> None:
    if not literal_parts(pattern):
        raise ValidationError({"guard": f"The guard {pattern} would refuse every command."})
    if {"&&", "||", "|", ";"} & set(pattern.split()):
        raise ValidationError(
            {"guard": f"{pattern}: a guard matches one simple command, with no | or && in it."}
        )


def joined_guards(*guards: Mapping[str, Any]) -> dict[str, Any]:
    """One that refuses all that they do, so that merging notes loses no guard."""
    lists = {name: [p for guard in guards for p in guard.get(name, ())] for name in GUARD_LISTS}
    once = {name: list(dict.fromkeys(patterns)) for name, patterns in lists.items()}
    return once | {"strict": any(guard.get("strict") for guard in guards)}


def _prose(content: Content) -> list[str]:
    """A path or an area's heading is served too, and can be made to hold a sentence."""
    labels = [*content.paths, content.area.replace("-", " ")]
    return [*content.served_texts, *(label for label in labels if " " in label)]


def redacted_line(text: str) -> str:
    """What was approved is what agents read: one line, nothing hidden and no secret."""
    return redact(one_line(text))


def _validate(content: Content) -> None:
    too_long = {  # Django checks a TextField's length only in forms
        name: f"Keep it within {limit:,} characters."
        for name, limit in TEXT_LIMITS.items()
        if limit and len(getattr(content, name)) > limit
    }
    if too_long:
        raise ValidationError(too_long)
    if content.guard and content.kind == Kind.HANDOFF:
        raise ValidationError({"guard": "A handoff cannot carry a guard."})
    if content.expires_at and content.expires_at.year >= MAXYEAR:  # it may overflow in UTC
        raise ValidationError({"expires_at": "That is too far away. Clear it instead."})
    others = {field.name for field in content._meta.fields} - CONTENT_FIELDS
    content.clean_fields(exclude=others | {"developer"})


def _topic(text: str) -> str:
    return "/".join(filter(None, (slugify(part, allow_unicode=True) for part in text.split("/"))))


def _globs(field: str, texts: Iterable[str]) -> list[str]:
    try:
        return sorted({clean_glob(text) for text in texts})
    except ValueError as error:
        raise ValidationError({field: str(error)}) from error


def _items(
    field: str, texts: Iterable[str], tidy: Callable[[str], str] = redacted_line
) -> list[str]:
    items = list(dict.fromkeys(filter(None, map(tidy, texts))))
    if len(items) > MOST_ITEMS or any(len(item) > LONGEST_ITEM for item in items):
        raise ValidationError(
            {field: f"Give at most {MOST_ITEMS} items, of up to {LONGEST_ITEM} characters each."}
        )
    return items
