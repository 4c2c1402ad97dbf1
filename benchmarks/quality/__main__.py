"""python -m benchmarks.quality TASK DATA_DIR [--predictions]"""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks import recording

TASKS = [
    *("turns", "agent", "cards", "no-lesson", "pairs"),
    *("recall", "delivery", "long-sessions", "failures"),
]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.quality", description="Score the product on labelled data."
    )
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument(
        "--predictions", action="store_true", help="read no labels; print a JSON line per item"
    )
    recording.add_arguments(parser)
    arguments = parser.parse_args()
    try:
        with recording.stand_in(arguments.record, arguments.answers):
            task = import_module(f"benchmarks.quality.{arguments.task.replace('-', '_')}")
            task.run(arguments.data, predictions=arguments.predictions)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing.")


if __name__ == "__main__":
    main()
