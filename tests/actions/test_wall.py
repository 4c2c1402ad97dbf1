"""Nothing outside review.actions writes decisions, revisions or publications."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GUARDED = {"Decision", "Revision", "Publication", "decisions", "revisions", "publications"}
WRITES = {"create", "bulk_create", "get_or_create", "update_or_create", "update", "bulk_update"}
# The purge erases text in place. It makes no rows.
ALLOWED = ("review/actions/", "review/operations/purge")


def writes_in(source):
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.Call):
            continue
        names = [getattr(part, "id", None) or getattr(part, "attr", None) for part in chain(node)]
        if names[0] in GUARDED or (names[0] in WRITES and GUARDED & set(names)):
            yield node.lineno


def chain(call):
    """`c`, `b` and `a` of a.b(...).c(...)."""
    node = call.func
    while isinstance(node, ast.Attribute | ast.Call):
        if isinstance(node, ast.Attribute):
            yield node
        node = node.value if isinstance(node, ast.Attribute) else node.func
    yield node


@pytest.mark.parametrize(
    "source",
    [
        "Decision(actor=user).save()",
        "models.Revision.objects.create()",
        "note.revisions.filter(number=1).update(statement='')",
    ],
)
def test_the_check_sees_writes(source):
    assert list(writes_in(source))


def test_only_actions_write_the_record():
    files = [
        path for package in ("memory_app", "review") for path in (ROOT / package).rglob("*.py")
    ]
    breaches = [
        f"{name}:{line}"
        for path in files
        if not (name := path.relative_to(ROOT).as_posix()).startswith(ALLOWED)
        for line in writes_in(path.read_text(encoding="utf-8"))
    ]
    assert files
    assert breaches == []
