"""Whether learning from decisions raises the precision of the queue.

    python -m benchmarks.learning DATA_DIR [--splits N]

The labelled turns go through the real pipeline, into one scratch project. In each split a simulated
reviewer decides the cards of half of the sessions, approving those labelled durable and rejecting
the rest. The other cards are ranked before and after. Turns labelled unclear are left out.
"""

import argparse
import os
import tempfile
from pathlib import Path

import django
from django.core.management import call_command

from memory_app.text.embeddings import default_folder, download_embedder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", type=int, default=100)
    options = parser.parse_args()
    download_embedder(default_folder())
    # Never the real database, broker or paid model.
    for name in list(os.environ):
        if name.startswith(("MEMORY_LLM_", "DATABASE_URL", "REDIS_URL")):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(MEMORY_HOME=home, DJANGO_SETTINGS_MODULE="memory_app.settings")
        django.setup()
        call_command("migrate", verbosity=0, skip_checks=True)
        from benchmarks.replay import replay  # it imports models, which need Django set up

        replay(options.data, options.splits)


if __name__ == "__main__":
    main()
