"""The readers behind `memory learn`: review threads, commits and decision records."""
