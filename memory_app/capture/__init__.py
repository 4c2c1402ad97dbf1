"""Sessions, their events, and taking them in."""
