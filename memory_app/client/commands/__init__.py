"""One module for each subcommand of `memory`."""
