"""Running the server: processes, health, backups and the demo."""
