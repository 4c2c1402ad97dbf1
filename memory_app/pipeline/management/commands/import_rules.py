from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.urls import reverse

from memory_app.common.plurals import count
from memory_app.pipeline.repository.references import MOST_BYTES, RuleFileImporter
from memory_app.pipeline.repository.rule_folders import rule_files
from memory_app.public_urls import public_url
from memory_app.teams.management.base import PlainCommand, proposer_named
from memory_app.text.strings import one_line


class Command(PlainCommand):
    help = "Read rule files, or folders that hold some, as references or as candidates."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project")
        parser.add_argument("paths", nargs="+", type=Path, metavar="path")
        parser.add_argument("--user", required=True, help="who brings them")
        parser.add_argument("--adopt", action="store_true", help="propose each rule as a note")
        parser.add_argument("--root", type=Path, help="the repository's root, outside a checkout")

    def handle(self, *args: Any, slug: str, paths: list[Path], user: str, **options: Any) -> None:
        member = proposer_named(slug, user)
        try:
            files = rule_files(paths, options["root"])
        except (ValueError, OSError) as error:
            raise CommandError(error) from error
        if not files:
            raise CommandError(f"There is no rule file in {', '.join(map(str, paths))}.")
        importer = RuleFileImporter(member, options["adopt"])
        for name, path in files.items():
            try:
                with path.open("rb") as file:
                    importer.load(name, file.read(MOST_BYTES + 1))
            except OSError as error:
                importer.refusals.append(f"{path}: {error.strerror}.")
        self.stdout.write(importer.summary())
        if importer.counts["candidate"]:
            page = public_url(reverse("first-review", args=[slug]))
            self.stdout.write(f"Review them at {page}")
        for refusal in importer.refusals:
            self.stderr.write(one_line(refusal))
        if importer.refusals:
            raise CommandError(f"{count(len(importer.refusals), 'item')} could not be imported.")
