"""The forms on the pages about approved memory."""
