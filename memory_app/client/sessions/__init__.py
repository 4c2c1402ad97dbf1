"""Sessions on the laptop: their state between hooks, finding them, and uploading them."""
