"""An invented team, whose transcripts go through the real readers and the real pipeline."""

from review.demo.loading import load_demo

__all__ = ["load_demo"]
