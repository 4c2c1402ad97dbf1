from django.template.defaultfilters import pluralize


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
