"""python -m benchmarks.reading conversations|month [--record FILE] [--answers FILE]"""

import argparse
from importlib import import_module

from benchmarks import recording
from benchmarks.scratch import scratch_installation
from memory_app.distill.llm.configuration import configured_settings


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reading", description=__doc__)
    parser.add_argument("task", choices=["conversations", "month"])
    recording.add_arguments(parser)
    arguments = parser.parse_args()
    with recording.stand_in(arguments.record, arguments.answers):
        if configured_settings() is None:
            parser.error("This needs a model. Configure one, or give --record or --answers.")
        with scratch_installation():
            import_module(f"benchmarks.reading.{arguments.task}").run()


if __name__ == "__main__":
    main()
