"""Whether learning from decisions raises the precision of the queue.

    python -m benchmarks.learning DATA_DIR [--splits N]

The labelled turns go through the real pipeline, into one scratch project. In each split a simulated
reviewer decides the cards of half of the sessions, approving those labelled durable and rejecting
the rest. The other cards are ranked before and after. Turns labelled unclear are left out.
"""

import argparse
import os
from pathlib import Path

from benchmarks.scratch import scratch_installation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", type=int, default=100)
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("MEMORY_LLM_")]:
        del os.environ[name]  # never a paid model
    with scratch_installation():
        from benchmarks.replay import replay  # it imports models, which need Django set up

        replay(options.data, options.splits)


if __name__ == "__main__":
    main()
