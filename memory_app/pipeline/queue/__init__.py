"""A draft's way onto a card: `proposing`, `matching`, `folding` and `ranking`."""
