"""Changes to a team and its settings that also touch notes and cards."""
