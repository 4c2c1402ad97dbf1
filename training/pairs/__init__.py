"""Fitting the weights with which statements are compared."""
