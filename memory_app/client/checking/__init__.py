"""Comparing notes with a git repository."""
