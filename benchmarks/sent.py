"""Characters that a model is sent for a folder of transcripts, over those of an earlier release.

    python -m benchmarks.sent SESSIONS_DIR [--release REF]

Each version ingests and distills the folder in an installation of its own. The stand-in for the
model finds nothing, so memory stays empty. Instructions count in every call, cached or not.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.recording import Json, Recording, standing_in

ROOT = Path(__file__).parents[1]
_EMPTY = {"array": [], "integer": 0}
_STEPS = """\
import sys, django
django.setup()
from django.core.management import call_command as run
run("migrate", verbosity=0)
run("add_project", "measured")
run("add_member", "measured", "reader", "--role=lead")
run("ingest", "measured", *sys.argv[1:], "--user=reader")
from memory_app.capture.models import Session
from memory_app.pipeline.tasks import distill
while Session.objects.extra(where=["distilled_count < event_count AND error = ''"]).exists():
    distill(2**40)
"""


class _FindsNothing(Recording):
    def __init__(self) -> None:
        super().__init__()
        self.calls = self.instructions = self.input = 0

    def answer(self, instructions: str, text: str, schema: Json) -> str:
        self.calls += 1
        self.instructions += len(instructions)
        self.input += len(text)
        fields = schema["properties"].items()
        return json.dumps({name: _EMPTY.get(field.get("type")) for name, field in fields})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", type=Path, metavar="SESSIONS_DIR")
    parser.add_argument("--release", default="aee3a4f", metavar="REF")
    arguments = parser.parse_args()
    folders = sorted(path for path in arguments.sessions.resolve().iterdir() if path.is_dir())
    paths = folders or [arguments.sessions.resolve()]
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", arguments.release], cwd=ROOT)
        subprocess.run(["tar", "-xC", release], input=archive, check=True)
        before = _measure(arguments.release, Path(release), paths)
    print(f"ratio: {_measure('now', ROOT, paths) / before:.2f}")


def _measure(name: str, source: Path, paths: list[Path]) -> int:
    with tempfile.TemporaryDirectory() as home, standing_in(sent := _FindsNothing()):
        environment = os.environ | {
            "MEMORY_HOME": home,
            "DJANGO_SETTINGS_MODULE": "memory_app.settings",
            "MEMORY_EMBEDDINGS": "0",
        }
        for variable in ("DATABASE_URL", "REDIS_URL"):
            environment.pop(variable, None)
        command = [sys.executable, "-c", _STEPS, *map(str, paths)]
        subprocess.run(command, cwd=source, env=environment, check=True, stdout=sys.stderr)
    print(f"{name}: {sent.calls} calls, {sent.instructions:,} + {sent.input:,} characters")
    return sent.instructions + sent.input


if __name__ == "__main__":
    main()
