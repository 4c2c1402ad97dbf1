"""Invented notes, paths and queries. The same seed gives the same text."""

from random import Random

NOTES = 10_000
DIMENSIONS = 384
NOTES_PER_FOLDER = 50

AREAS = [
    "billing",
    "checkout",
    "search",
    "catalog",
    "shipping",
    "accounts",
    "reports",
    "mobile",
    "gateway",
    "pricing",
]
THINGS = [
    "invoice",
    "refund",
    "coupon",
    "basket",
    "parcel",
    "address",
    "customer",
    "order",
    "payment",
    "webhook",
    "export",
    "thumbnail",
    "review",
    "stock",
    "tariff",
    "subscription",
    "voucher",
    "ledger",
    "session",
    "locale",
]
PARTS = [
    "worker",
    "handler",
    "importer",
    "cache",
    "client",
    "parser",
    "scheduler",
    "migration",
    "serializer",
    "queue",
    "validator",
    "template",
    "fixture",
    "endpoint",
    "index",
]
DEMANDS = [
    "must be idempotent",
    "retries with exponential backoff",
    "stores amounts as integer cents",
    "needs Redis running before its tests",
    "keeps every timestamp in UTC",
    "is generated, so edit the schema instead",
    "reads from the replica, which may lag",
    "logs ids and never personal data",
    "pages through results with a cursor",
    "holds a row lock while it updates totals",
    "times out after thirty seconds",
    "writes to a temporary file and renames it",
]
REASONS = [
    "the provider delivers events twice",
    "rounding errors reached customers",
    "a deploy once hung on it",
    "the nightly job ran out of memory",
    "two requests raced each other",
]


def folder(random: Random, notes: int) -> str:
    """A larger memory is spread over more folders."""
    number = random.randrange(max(notes // NOTES_PER_FOLDER, len(AREAS)))
    return f"services/{AREAS[number % len(AREAS)]}/module{number}"


def statement(random: Random, number: int) -> str:
    area, thing, part = (random.choice(words) for words in (AREAS, THINGS, PARTS))
    name = f"{thing}_{part}_{number}"
    return f"The {area} {thing} {part} `{name}` {random.choice(DEMANDS)}."


def query(random: Random) -> str:
    thing, part = random.choice(THINGS), random.choice(PARTS)
    return f"why does the {thing} {part} {' '.join(random.choice(DEMANDS).split()[-3:])}"


def session_paths(random: Random, notes: int) -> list[str]:
    """What a hook sends: the working folder, and some changed files."""
    working, other = folder(random, notes), folder(random, notes)
    changed = [f"{random.choice([working, other])}/{random.choice(PARTS)}.py" for _ in range(5)]
    return [f"{working}/", *changed]
