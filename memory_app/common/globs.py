"""The path globs of a note's scope, relative to the repository.

`*` and `?` stay within one name, `**` spans folders and `{a,b}` offers a choice. A plain name
covers whatever lies under it. A lone pattern such as `*.py` applies in every folder, and `/*.py`
only at the root. Square brackets are ordinary characters, as in `app/[id]/page.tsx`. Matching
never backtracks: its cost is the product of the two lengths.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

LONGEST = 300
MOST_CHOICES = 64
LONGEST_CHOICES = 3000  # characters in all of them, since comparing two globs pairs every choice


def clean_glob(text: str) -> str:
    """The stored spelling of a glob as a person typed it."""
    glob = text.strip()
    # Every decision cleans a note's globs again, and must find nothing more to change or refuse.
    while len(glob) <= LONGEST + 2 and (tidier := _tidied(glob)) != glob:
        glob = tidier
    if len(glob) > LONGEST:
        raise ValueError(f"A path pattern is at most {LONGEST} characters long.")
    if not glob.isprintable() or "`" in glob:
        raise ValueError("A path pattern cannot hold line breaks, hidden characters or backticks.")
    if glob.startswith("!"):
        raise ValueError(f"{glob}: a path pattern cannot exclude. List the paths that it covers.")
    if glob.startswith("~/") or glob[1:3] == ":/":
        raise ValueError(f"{glob}: write the path relative to the repository.")
    if not glob:
        raise ValueError("The path pattern is empty. Leave it out to cover the whole repository.")
    choices = _choices(glob)
    if sum(map(len, choices)) > LONGEST_CHOICES:
        raise ValueError(f"{glob}: the braces make too much to match. Use several patterns.")
    if any(".." in _names(choice) for choice in choices):
        raise ValueError(f"{glob}: a path pattern cannot leave the repository with '..'.")
    return glob


def _tidied(text: str) -> str:
    glob = text.strip().strip("`\"'")
    if "\\]" in glob:  # no Windows path has that, so the brackets were escaped
        glob = glob.replace("\\[", "[").replace("\\]", "]")
    glob = glob.replace("\\", "/")
    bare = "/".join(_names(glob))
    is_lone = "/" not in bare and _is_wild(bare) and bare != "**"
    return f"/{bare}" if is_lone and glob.startswith(("/", "./")) else bare


def matches(glob: str, path: str) -> bool:
    """Whether the glob covers this file."""
    names = _names(path)
    return any(len(pattern) in _follow(pattern, names) for pattern in _patterns(glob))


def touches(glob: str, path: str) -> bool:
    """Like `matches`, but `path` may also be a folder that holds something covered.

    A last name with an extension is taken for a file, unless a slash follows it.
    """
    names = _names(path)
    is_file = _is_file(path)
    for pattern in _patterns(glob):
        reached = _follow(pattern, names)
        if len(pattern) in reached or (reached and not is_file):
            return True
        if list(pattern[: len(names)]) == names:
            return True
    return False


def overlap(a: str, b: str) -> bool:
    """Whether one file could match both globs."""
    return any(_meet(x, y) for x in _patterns(a) for y in _patterns(b))


def fixed_part(glob: str) -> str:
    """The folder or file that the glob names before its first wildcard or choice, if any."""
    return "/".join(takewhile(lambda name: not _is_wild(name) and "{" not in name, _names(glob)))


def covers(outer: Sequence[str], inner: Sequence[str]) -> bool:
    """Whether one scope surely reaches all that another does. No globs mean everything."""
    if not outer or not inner:
        return not outer
    wide = [pattern for glob in outer for pattern in _patterns(glob)]
    inner = [glob for glob in inner if glob not in outer]
    narrow = (
        # A plain last name with an extension is taken for a file, so nothing lies under it.
        tuple(_names(choice)) if _is_file(choice) else pattern
        for glob in inner
        for choice in _choices(glob)
        for pattern in _patterns(choice)
    )
    return all(any(_holds(a, b) for a in wide) for b in narrow)


def _is_file(path: str) -> bool:
    last = path.rpartition("/")[2]
    return "." in last[1:] and not _is_wild(last)


def _holds(wide: tuple[str, ...], narrow: tuple[str, ...]) -> bool:
    """Whether every path that `narrow` matches is matched by `wide`."""
    wide = wide[:-1] if wide[-2:] == ("**", "*") else wide
    return len(wide) in _follow(wide, narrow)


def _names(path: str) -> list[str]:
    return [name for name in path.split("/") if name not in ("", ".")]


def _choices(glob: str) -> list[str]:
    """The glob with its braces multiplied out, innermost first."""
    done, waiting = [], [glob]
    while waiting:
        text = waiting.pop()
        head, closed, tail = text.partition("}")
        before, opened, inside = head.rpartition("{")
        if bool(opened) != bool(closed):
            raise ValueError(f"{glob}: the braces do not pair up.")
        if closed:
            waiting += [before + choice + tail for choice in inside.split(",")]
        else:
            done.append(text)
        if len(done) + len(waiting) > MOST_CHOICES:
            raise ValueError(f"{glob}: the braces make more than {MOST_CHOICES} choices.")
    return done


@lru_cache(maxsize=4096)
def _patterns(glob: str) -> tuple[tuple[str, ...], ...]:
    patterns = set()
    for choice in _choices(glob):
        names = _names(choice)
        if not names or not _is_wild(names[-1]):
            names.append("**")
        elif len(names) == 1 and not choice.startswith("/"):
            names.insert(0, "**")
        patterns.add(tuple(names))
    return tuple(patterns)


def _is_wild(name: str) -> bool:
    return "*" in name or "?" in name


def _follow(pattern: Sequence[str], names: Sequence[str]) -> set[int]:
    """Every position in the pattern at which reading `names` can end.

    A wildcard among the names is matched only by one that is at least as wide.
    """
    reached = _past_stars(pattern, {0})
    for name in names:
        moved = set()
        for at in reached - {len(pattern)}:
            if pattern[at] == "**":
                moved.add(at)
            elif name != "**" and _name_matches(pattern[at], name):
                moved.add(at + 1)
        if not moved:
            return moved
        reached = _past_stars(pattern, moved)
    return reached


def _past_stars(pattern: Sequence[str], reached: set[int]) -> set[int]:
    for at, part in enumerate(pattern):
        if part == "**" and at in reached:
            reached.add(at + 1)
    return reached


def _name_matches(pattern: str, name: str, *, any_for_mark: bool = False) -> bool:
    """With `any_for_mark`, a `?` in the name stands for whichever character suits the pattern."""
    if not (any_for_mark or _is_wild(pattern)):
        return pattern == name
    # Each bit of `reached` is a position in the pattern.
    places, end = _places(pattern)
    stars, marks = places.get("*", 0), places.get("?", 0)
    reached = 1 | (1 & stars) << 1
    for character in name:
        fits = 0 if character == "*" else places.get(character, 0) | marks
        if any_for_mark and character == "?":
            fits = (end - 1) & ~stars
        reached = (reached & fits) << 1 | reached & stars
        reached |= (reached & stars) << 1
    return bool(reached & end)


@lru_cache(maxsize=4096)
def _places(pattern: str) -> tuple[dict[str, int], int]:
    """As bits: where each character stands, with a run of stars as one; and the end."""
    while "**" in pattern:
        pattern = pattern.replace("**", "*")
    places: dict[str, int] = {}
    for at, character in enumerate(pattern):
        places[character] = places.get(character, 0) | 1 << at
    return places, 1 << len(pattern)


def _names_meet(a: str, b: str) -> bool:
    if "*" not in a or "*" not in b:
        pattern, name = (a, b) if "*" in a else (b, a)
        return _name_matches(pattern, name, any_for_mark=True)
    # Each one's stars take in the other's middle, so only the two ends can differ.
    heads = zip(a.partition("*")[0], b.partition("*")[0], strict=False)
    tails = zip(a.rpartition("*")[2][::-1], b.rpartition("*")[2][::-1], strict=False)
    return all(x == y or "?" in (x, y) for x, y in (*heads, *tails))


def _meet(a: Sequence[str], b: Sequence[str]) -> bool:
    """Whether two patterns describe a common path."""
    seen, waiting = set(), [(0, 0)]
    while waiting:
        i, j = at = waiting.pop()
        if at in seen or i > len(a) or j > len(b):
            continue
        if at == (len(a), len(b)):
            return True
        seen.add(at)
        if "**" in (*a[i : i + 1], *b[j : j + 1]):
            waiting += [(i + 1, j), (i, j + 1)]
        elif i < len(a) and j < len(b) and _names_meet(a[i], b[j]):
            waiting.append((i + 1, j + 1))
    return False
