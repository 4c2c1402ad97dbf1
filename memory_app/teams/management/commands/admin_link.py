from typing import Any

from memory_app.public_urls import public_url
from memory_app.teams.invitations import first_admin_link
from memory_app.teams.management.base import PlainCommand


class Command(PlainCommand):
    help = "Print the one-time link at which the first admin picks a username and password."

    def handle(self, *args: Any, **options: Any) -> None:
        if path := first_admin_link():
            self.stdout.write(public_url(path))
        else:
            self.stderr.write("There is an admin. `memory-app password-link USER` lets them in.")
