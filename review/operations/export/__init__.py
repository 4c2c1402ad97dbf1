"""Writing the whole installation to one file, and importing that file into an empty one."""
