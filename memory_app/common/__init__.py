"""What the laptop and the server both need. Standard library only."""
