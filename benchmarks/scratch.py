"""Django in this process, on a database that is thrown away."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command

from memory_app.text.embeddings import default_folder, download_embedder


@contextmanager
def scratch_installation() -> Iterator[Path]:
    """Never the real database or broker. Models can be imported only inside it."""
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            MEMORY_HOME=f"{folder}/server",
            MEMORY_MODEL_DIR=str(default_folder()),
            DJANGO_SETTINGS_MODULE="memory_app.settings",
        )
        django.setup()
        if settings.MEMORY_EMBEDDINGS:
            download_embedder(default_folder())
        call_command("migrate", verbosity=0, skip_checks=True)
        yield Path(folder)
