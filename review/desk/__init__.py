"""What the review desk shows: the list of cards, and one card in full."""
