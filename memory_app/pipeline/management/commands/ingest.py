from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from rich.console import Console
from rich.progress import track

from memory_app.common.plurals import count
from memory_app.pipeline.sessions.files import TranscriptLoader
from memory_app.teams.management.base import PlainCommand, proposer_named
from memory_app.text.strings import one_line
from memory_app.transcripts.reading import read_path, transcript_files


class Command(PlainCommand):
    help = "Load transcript files, or folders of them, as one member's sessions."
    requires_system_checks = "__all__"  # type: ignore[assignment]  # it offers --skip-checks

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project")
        parser.add_argument("paths", nargs="+", type=Path, metavar="path")
        parser.add_argument("--user", required=True, help="whose sessions they are")

    def handle(self, *args: Any, slug: str, paths: list[Path], user: str, **options: Any) -> None:
        member = proposer_named(slug, user)
        files = list(transcript_files(paths))
        if not files:
            raise CommandError(f"There is no transcript file in {', '.join(map(str, paths))}.")
        loader, console = TranscriptLoader(member), Console(stderr=True)
        for path in track(files, "Reading", console=console, disable=not console.is_terminal):
            loader.load(str(path), read_path(path))
        self.stdout.write(loader.summary())
        for remark in loader.warnings + loader.refusals:
            self.stderr.write(one_line(remark))
        if loader.refusals:
            raise CommandError(f"Refused {count(len(loader.refusals), 'file')} of {len(files):,}.")
