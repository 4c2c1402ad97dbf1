"""The machines' side of Team Memory: it captures, proposes and serves, and never decides."""
