"""The admin's purge, which erases a leaked string wherever the database holds it."""
