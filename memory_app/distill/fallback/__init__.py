"""The distiller that needs no key."""

from memory_app.distill.fallback.distiller import LocalDistiller

__all__ = ["LocalDistiller"]
