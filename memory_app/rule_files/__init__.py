"""AGENTS.md and its kin, read as statements. No Django."""
