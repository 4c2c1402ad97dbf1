"""Showing a long list a page at a time."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int) -> Page[Any]:
    """The page that the address asks for, or the nearest one that exists."""
    return Paginator(rows, size).get_page(request.GET.get("page"))
