"""Two globs and a path, on three lines. The answers about them agree with each other."""

from memory_app.common.globs import clean_glob, covers, fixed_part, matches, overlap, touches

SEEDS = [
    b"src/**\nsrc/*/a?.{py,js}\nsrc/x/ab.py",
    b"ui-*\nbilling/**\nbilling/ui-a",
    b"/*.md\n*.md\nREADME.md",
    b"**/a/**/*\n.\\a\\[id]\na/[id]/b",
]
WORDS = ["**", "/**/", "*", "?", "{", "}", ",", "..", "./", "\\]"]


def check(data):
    first, second, path = [*data.decode(errors="replace").split("\n"), "", ""][:3]
    try:
        a, b = clean_glob(first), clean_glob(second)
    except ValueError:
        return
    assert (clean_glob(a), clean_glob(b)) == (a, b)
    assert covers([a], [a])
    assert overlap(a, b) == overlap(b, a)
    assert ".." not in fixed_part(a).split("/")
    if matches(a, path):
        assert touches(a, path)
        assert overlap(a, b) or not matches(b, path)
    # What lies under a name with an extension is the one thing that `covers` does not look at.
    if covers([a], [b]) and matches(b, path) and "." not in b and path.strip("/."):
        assert matches(a, path)
