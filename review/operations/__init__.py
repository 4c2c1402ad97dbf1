"""Running the server: processes, health, backups, export and purge."""
