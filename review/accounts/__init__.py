"""Signing in, invitations and tokens."""
