"""The distiller that needs no key."""

from memory_app.distill.fallback.distiller import FallbackDistiller

__all__ = ["FallbackDistiller"]
