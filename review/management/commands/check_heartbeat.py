import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from review.operations.models import Heartbeat


class Command(BaseCommand):
    help = "Fail unless this host's worker or beat was recently alive. For container health checks."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("process", choices=Heartbeat.Process.values)

    def handle(self, *args: Any, process: str, **options: Any) -> None:
        heartbeat = Heartbeat.objects.filter(process=process, host=socket.gethostname()).first()
        if not (heartbeat and heartbeat.is_recent):
            raise CommandError(f"This host's {process} has given no recent sign of life.")
