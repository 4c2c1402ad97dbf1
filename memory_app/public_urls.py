from django.conf import settings


def public_url(path: str) -> str:
    """The address that a person opens, whichever name or proxy the request came by."""
    return settings.MEMORY_PUBLIC_URL + path
