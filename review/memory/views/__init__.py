"""The pages about approved memory."""
