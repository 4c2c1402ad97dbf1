"""What the repository tells us: its rule files, what has drifted, and merged branches."""
