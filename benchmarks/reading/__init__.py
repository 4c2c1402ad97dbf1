"""How well a model reads whole sessions, through the real pipeline. All data here is invented."""
