"""The grooming pages."""
