"""Django in this process, on a database that is thrown away."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.core.management import call_command

from memory_app.text.embeddings import default_folder, download_embedder


@contextmanager
def scratch_installation() -> Iterator[Path]:
    """Yields its folder. Import models only inside, since they need Django set up."""
    download_embedder(default_folder())
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(MEMORY_HOME=home, DJANGO_SETTINGS_MODULE="memory_app.settings")
        django.setup()
        call_command("migrate", verbosity=0, skip_checks=True)
        yield Path(home)
