"""Measurements of the product's own code. docs/benchmarks.md has the methods and figures."""
