"""Candidates, evidence, notes, revisions, decisions, publications and references."""
