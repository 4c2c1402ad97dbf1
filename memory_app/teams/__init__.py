"""Users, projects, members and tokens."""
