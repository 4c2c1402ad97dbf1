"""The pages for routing and rule files."""
