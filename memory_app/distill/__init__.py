"""Events in, drafts out. No Django."""
