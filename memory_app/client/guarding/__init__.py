"""Guards on the laptop. `before_tool.py` is the way in."""
