"""A project's settings, and the admin's pages."""
