"""Celery tasks: sweeps, distilling, proposing, folding and ranking the queue."""
