"""The product's settings, with the routes of `recall_views` added."""

from memory_app.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.speed.recall_views"
