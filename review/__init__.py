"""The people's side of Team Memory, and the only code that decides."""
