"""python -m benchmarks.speed [--json] [PART...]"""

import argparse
import json
from importlib import import_module

PARTS = ["reading", "hook", "recall", "deciding"]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed",
        description="Measure speed as ratios, each against a floor taken in the same run.",
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--json", action="store_true", help="end with one JSON object")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    figures: dict[str, float] = {}
    for part in arguments.parts or PARTS:
        figures |= import_module(f"benchmarks.speed.{part}").measure()
    rounded = {name: round(value, 3) for name, value in figures.items()}
    if arguments.json:
        print(json.dumps(rounded))
    else:
        print(*(f"{name:<28}{value}" for name, value in rounded.items()), sep="\n")


if __name__ == "__main__":
    main()
