"""One reader per agent. `formats.READERS` lists them."""
