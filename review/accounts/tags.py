from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def provider_name() -> str:
    """What to call the identity provider, or nothing if there is none."""
    apps = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]
    return apps[0]["name"] if apps else ""
