"""Prints everything that a script, a queued message or a deployment can name.

`memory-app shell` runs it, in a release's environment and in today's.
"""

import json
import re
from argparse import ArgumentParser
from importlib import import_module

from django.apps import apps
from django.core.management import get_commands, load_command_class
from django.urls import get_resolver

from memory_app.celery import app
from memory_app.client.main import COMMANDS

PUBLIC_MODULES = ["teams.ids"]
PUBLIC_MODULES += [f"transcripts.{name}" for name in ("reader", "prompts", "records", "formats")]


def routes(patterns, start=""):
    for each in patterns:
        path = start + re.sub("<[^>]+>", "*", str(each.pattern))
        yield from routes(each.url_patterns, path) if hasattr(each, "url_patterns") else [path]


def flags():
    parsers = {
        f"memory-app {name}": load_command_class(package, name).create_parser("", name)
        for name, package in get_commands().items()
        if not package.startswith("django")
    }
    for name in COMMANDS.keys() - {"hook"}:
        parser = parsers[f"memory {name}"] = ArgumentParser()
        import_module(f"memory_app.client.commands.{name}").add_arguments(parser)
    for name, parser in parsers.items():
        yield from (f"{name} {flag}" for each in parser._actions for flag in each.option_strings)


def names():
    for module in (import_module(f"memory_app.{name}") for name in PUBLIC_MODULES):
        for name, value in vars(module).items():
            if name[0] != "_" and getattr(value, "__module__", "") == module.__name__:
                yield f"{module.__name__}.{name}"


app.loader.import_default_modules()
interface = {
    "routes": routes(get_resolver().url_patterns),
    "tasks": app.tasks,
    "tables": (model._meta.db_table for model in apps.get_models()),
    "flags": flags(),
    "names": names(),
}
print(json.dumps({kind: list(found) for kind, found in interface.items()}))
