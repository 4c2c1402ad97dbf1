"""Lessons that belong in the repository: drafts for them, tracked as open items."""
