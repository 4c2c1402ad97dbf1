"""What the invented team wrote down in an older project, and what it has had to say since."""

from memory_app.notes.content import Edits


def _note(topic: str, statement: str, reason: str = "", *paths: str) -> Edits:
    return {"topic": topic, "statement": statement, "reason": reason, "paths": list(paths)}


TRUSTED = _note(
    "stock/counts",
    "Stock counts change only through ledger entries.",
    "Auditors replay the ledger.",
) | {"confidence": 3, "kind": "invariant"}

FORGOTTEN = [
    _note("shipping/cut-off", "Carriers collect at 16:00 warehouse time."),
    _note("data/weights", "Weights are stored in grams.", "Two scales report pounds."),
]

REPEATED = _note("data/migrations", "Never edit a migration that has been merged.")
OUT_OF_SCOPE = _note("scanner/offline", "Always queue scans while offline.", "", "scanner/**")
REVERSED = _note("testing/runner", "Always use unittest for new tests.")
DOUBTED = _note("shipping/labels", "Labels are printed at 203 dpi.")
RENAMED = _note("picking/routes", "Pick routes are planned in `picking/routes.py`.")
DELETED = _note("testing/fixtures", "Run `make seed` to load the sample shelves.")
GUARDED = _note("tooling/installs", "Add packages with uv, which keeps the lock file.")
GUARDED["guard"] = {"commands": ["pip *"]}  # too wide: it also refuses `pip list`
RIVAL = _note("shipping/carrier-calls", "Retry failed carrier calls 5 times.")

NOTES: list[Edits] = [
    REPEATED,
    OUT_OF_SCOPE,
    REVERSED,
    DOUBTED,
    RENAMED,
    DELETED,
    GUARDED,
    _note("shipping/retries", "Retry failed carrier calls 3 times."),
    _note("stock/recalls", "Never ship a recalled batch.", "", "recalls/**") | {"delivery": "rule"},
    _note("testing/database", "The integration tests need PostgreSQL running."),
    _note("testing/postgres", "Integration tests need a running PostgreSQL.", "They use locks."),
    _note("style/formatter", "Format Python code with ruff."),
    _note("style/clean-code", "Write clean, maintainable code."),
    _note("shipping/fax", "The customs fax gateway accepts only TIFF files.", "", "customs/**"),
    _note(
        "picking/history",
        "The picking screen was rewritten in the spring.",
        "The first version listed every shelf in the building on one page, which took eleven "
        "seconds to load on the handheld scanners, and the second paged through them by aisle, "
        "which the night shift found confusing, so the third groups them by trolley.",
    ),
]

RULE_FILE = "# Warehouse\n\n- Format Python code with ruff.\n- Keep pull requests small.\n"
REVERSAL = "Never use unittest for new tests."

# By weeks ago: cards to approve, cards to reject, and corrections made in sessions.
WEEKS: dict[int, tuple[list[str], list[str], list[str]]] = {
    7: (
        ["Always name shelves by aisle and bay.", "We decided to keep returns in their own table."],
        ["Always leave a blank line after imports."],
        [REPEATED["statement"]] * 3 + [OUT_OF_SCOPE["statement"]],
    ),
    5: (
        ["Never store barcodes as numbers."],
        ["Always answer in short sentences."],
        [REPEATED["statement"]] * 2 + [OUT_OF_SCOPE["statement"]],
    ),
    3: (
        ["Remember that the label printer needs the VPN.", "Never round parcel dimensions down."],
        [],
        [REPEATED["statement"], OUT_OF_SCOPE["statement"]],
    ),
    1: (
        ["Always record who counted a shelf."],
        ["Never use the word simply in comments."],
        [REPEATED["statement"], REVERSAL],
    ),
}
