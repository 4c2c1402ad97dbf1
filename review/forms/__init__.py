"""The forms behind the pages."""
