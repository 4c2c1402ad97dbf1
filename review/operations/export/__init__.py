"""Taking data out: the whole installation, to import elsewhere, or notes for people to read."""
