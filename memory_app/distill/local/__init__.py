"""The distiller that needs no key."""

from memory_app.distill.local.distiller import LocalDistiller

__all__ = ["LocalDistiller"]
