from contextlib import suppress

from django import template

from memory_app.distill.llm.errors import Misconfigured
from memory_app.pipeline.choosing import current_model
from memory_app.teams.models import User

register = template.Library()


@register.simple_tag
def missing_model() -> dict[str, User | None] | None:
    """None if a model reads everyone's sessions. Wrong settings are for Health to report."""
    with suppress(Misconfigured):
        current = current_model()
        if current is None or current.only_for:
            return {"only_for": current.only_for if current else None}
    return None
