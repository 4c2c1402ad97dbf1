"""Approved memory: notes, the memory file, the log, receipts, handoffs and search."""
