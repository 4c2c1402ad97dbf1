"""What runs inside an agent's hooks. `run.py` is the way in."""
