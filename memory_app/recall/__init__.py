"""Indexes, ranking, the memory file, receipts and feedback."""
