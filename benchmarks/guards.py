"""Back-test ten guards on the commands in transcripts: python -m benchmarks.guards PATH...

It prints every command that a guard fires on, for a reader to judge, and counts the calls that
hold a guard's words without running them, which a plain text search would have refused.
"""

import argparse
from collections import Counter

from memory_app.common.guards import ToolCall, literal_parts
from memory_app.transcripts.events import PERSONS_TOOLS, NotATranscript
from memory_app.transcripts.reading import read_path, transcript_files

GUARDS = [
    "npm install*",
    "npx *",
    "pip install*",
    "git push*--force",
    "git commit*--no-verify*",
    "git commit*--amend*",
    "git add -A*",
    "git reset --hard*",
    "rm -rf *",
    "go test *",
]


def commands_in(paths: list[str]) -> list[str]:
    commands = []
    for path in transcript_files(paths):
        try:
            events = [event for session in read_path(path) for event in session.events]
        except NotATranscript:
            continue
        commands += [e.command for e in events if e.command and e.tool not in PERSONS_TOOLS]
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", metavar="PATH")
    commands = commands_in(parser.parse_args().paths)
    for pattern in GUARDS:
        fired = [ToolCall(line).breaches({"commands": [pattern]}, []) for line in commands]
        spared = sum(
            not breaches and " ".join(literal_parts(pattern)) in line
            for line, breaches in zip(commands, fired, strict=True)
        )
        print(f"{pattern}: fired on {sum(map(bool, fired))}, spared {spared}")
        for subject, times in Counter(each[0].subject for each in fired if each).items():
            print(f"  {times:3} {subject[:100]!r}")
    print(f"{len(commands):,} commands")


if __name__ == "__main__":
    main()
