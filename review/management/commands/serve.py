import errno
import os
import signal
import socket
from argparse import ArgumentParser
from contextlib import AbstractContextManager, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from filelock import FileLock, Timeout

from memory_app.home import remember_address
from memory_app.teams.invitations import first_admin_link
from review.demo.loading import DemoNameTaken, load_demo
from review.operations.backups import back_up_before, needs_migrating
from review.operations.supervisor import Child, keep_running, supervising

HOST = "127.0.0.1"


class Command(BaseCommand):
    help = "Migrate, then run the web server, a worker and beat until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument(
            "--demo", action="store_true", help="load an invented team's sessions to review"
        )

    def handle(self, *args: Any, port: int, demo: bool, **options: Any) -> None:
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, signal.default_int_handler)
        with suppress(KeyboardInterrupt), lock_data_folder(), listen(port) as listener:
            self.serve(listener, demo)
        self.say("Stopped.")

    def serve(self, listener: socket.socket, demo: bool) -> None:
        port = listener.getsockname()[1]
        if not os.environ.get("MEMORY_PUBLIC_URL"):
            settings.MEMORY_PUBLIC_URL = f"http://{HOST}:{port}"
            remember_address(settings.MEMORY_HOME, settings.MEMORY_PUBLIC_URL)
        self.migrate()
        if demo:
            self.load_demo()
        link = first_admin_link()
        connection.close()

        children = [Child("web", listener.fileno()), Child("worker"), Child("beat")]
        with supervising(children):
            while not answers(port):
                keep_running(children)
            self.greet(link)
            while True:
                keep_running(children)

    def migrate(self) -> None:
        if not needs_migrating():
            return
        if connection.vendor == "sqlite" and (backup := back_up_before("migration")):
            self.say(f"Backed up the database to {backup}.")
        self.say("Migrating the database.")
        call_command("migrate", interactive=False, verbosity=0)

    def load_demo(self) -> None:
        self.say("Loading the demo. Its people and sessions are invented.")
        try:
            load_demo()
        except DemoNameTaken as error:
            raise CommandError(f"{error} Set MEMORY_HOME to another folder.") from error

    def greet(self, link: str | None) -> None:
        url = settings.MEMORY_PUBLIC_URL
        self.say(f"\nTeam Memory is running at {url}/ (Ctrl-C stops it).")
        self.say(f"Its data is in {settings.MEMORY_HOME}")
        if link:
            self.say(f"\nCreate the first admin at this link, which works once:\n\n  {url}{link}\n")

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def lock_data_folder() -> AbstractContextManager[object]:
    """The system releases the lock however this process ends."""
    try:
        return FileLock(settings.MEMORY_HOME / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Another `memory-app serve` is using {settings.MEMORY_HOME}. "
            "Stop it, or set MEMORY_HOME to another folder."
        ) from None


def listen(port: int) -> socket.socket:
    """The port is held here, so that requests wait, not fail, while the web process restarts."""
    try:
        return socket.create_server((HOST, port), backlog=2048)
    except (OSError, OverflowError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "another program is using it" if taken else error
        raise CommandError(
            f"Cannot listen on port {port}: {cause}. Choose another with --port."
        ) from error


def answers(port: int) -> bool:
    probe = HTTPConnection(HOST, port, timeout=1)
    try:
        probe.request("GET", "/healthz")
        probe.getresponse().read()
    except (OSError, HTTPException):
        return False
    finally:
        probe.close()
    return True
