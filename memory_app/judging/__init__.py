"""Sure repeats, likeness and the high-risk patterns. No Django."""
