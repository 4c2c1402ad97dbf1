"""Postings, the index, queries and ranking. No Django."""
