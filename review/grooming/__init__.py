"""Findings about live notes, and the sessions in which people work through them."""
