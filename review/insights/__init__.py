"""Whether memory works: repeated corrections, review figures and the daily digest."""
