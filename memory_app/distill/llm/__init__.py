"""Distilling and judging with a language model, through any of four back ends."""
