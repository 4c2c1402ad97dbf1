"""Filters that every template has."""

from datetime import datetime

from django import template
from django.http import QueryDict
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.timesince import timesince, timeuntil

from memory_app.notes.models import Evidence
from review.pages.diffs import word_diff

register = template.Library()
register.filter("word_diff", word_diff)


@register.filter
def prose(text: object) -> SafeString:
    """Text, escaped, with `backticked` spans as code."""
    pieces = str(text).split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    return format_html_join(
        "",
        "{}",
        (
            (format_html("<code>{}</code>", piece) if number % 2 else piece,)
            for number, piece in enumerate(pieces)
        ),
    )


@register.filter
def highlight(text: str, quote: str) -> SafeString:
    before, found, after = text.partition(quote) if quote else (text, "", "")
    if not found:
        return format_html("{}", text)
    return format_html("{}<mark>{}</mark>{}", before, found, after)


@register.filter
def up_to_the_quote(evidence: Evidence) -> list[dict[str, str]]:
    """The turn that holds the quote, after the one that prompted it."""
    turns: list[dict[str, str]] = evidence.excerpt
    place = next((n for n, turn in enumerate(turns) if evidence.quote in turn["text"]), None)
    return turns if place is None else turns[max(place - 1, 0) : place + 1]


@register.filter
def ago(moment: datetime | None) -> SafeString | str:
    """ "3 days ago" or "in 2 hours", with the exact time on hover."""
    if moment is None:
        return "never"
    seconds = (timezone.now() - moment).total_seconds()
    if abs(seconds) < 60:
        words = "just now"
    elif seconds > 0:
        words = f"{timesince(moment, depth=1)} ago"
    else:
        words = f"in {timeuntil(moment, depth=1)}"
    exact = f"{timezone.localtime(moment):%Y-%m-%d %H:%M %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)


@register.filter
def pairs(query: QueryDict) -> list[tuple[str, object]]:
    """In a template, `query.items` would mean the parameter of that name if there were one."""
    return list(query.items())
