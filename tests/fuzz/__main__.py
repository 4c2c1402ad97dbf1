"""Fuzz one parser with atheris: python -m tests.fuzz TARGET [--seconds 600]

It stops at the first input that raises, takes too long or uses too much memory, and saves that
input in .cache/fuzz/TARGET/. Mend the fault, make it a test, and run again: the corpus is kept.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

import atheris

from tests.fuzz.targets import NAMES

SECONDS_AN_INPUT = 5
MEGABYTES = 1024
LONGEST_INPUT = 16_384


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=NAMES)
    parser.add_argument("--seconds", type=int, default=600, help="default: %(default)s")
    arguments = parser.parse_args()
    with atheris.instrument_imports(include=["memory_app"]):
        target = import_module(f"tests.fuzz.targets.{arguments.target}")

    folder = Path(".cache/fuzz", arguments.target)
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.SEEDS):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    options = {
        "max_total_time": arguments.seconds,
        "timeout": SECONDS_AN_INPUT,
        "rss_limit_mb": MEGABYTES,
        "max_len": LONGEST_INPUT,
        "artifact_prefix": f"{folder}/",
        "print_final_stats": 1,
    }
    if words := getattr(target, "WORDS", ()):
        escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
        options["dict"] = folder / "words"
        options["dict"].write_text("".join(f'"{word}"\n' for word in escaped))
    flags = [f"-{name}={value}" for name, value in options.items()]
    atheris.Setup([sys.argv[0], *flags, str(folder / "corpus")], target.check)
    atheris.Fuzz()


main()
