"""Django's `{% csrf_token %}`, extended so that every form is safe to send twice."""

import secrets

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html
from django.utils.safestring import SafeString

from review.pages.repeats import FORM_ID

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> SafeString:
    """The CSRF field, and the id by which `review.pages.repeats` knows this drawing of the form."""
    return format_html(
        '{}<input type="hidden" name="{}" value="{}">',
        CsrfTokenNode().render(context),
        FORM_ID,
        secrets.token_urlsafe(16),
    )
