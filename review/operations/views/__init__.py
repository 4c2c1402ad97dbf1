"""Health and the purge."""
