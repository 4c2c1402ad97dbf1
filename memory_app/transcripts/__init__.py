"""Readers for each agent's transcripts, and redaction. Standard library only."""
