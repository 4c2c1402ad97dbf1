import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.common.globs import clean_glob, covers, matches, overlap, touches
from memory_app.common.remotes import canonical_remote, normalise_remote


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "example.com:acme/shop",
        "ssh://git@example.com:2222/acme/shop.git",
        "https://dev:p@ss@Example.com/Acme/Shop.git/\n",
        "example.com/acme/shop",
    ],
)
def test_every_spelling_of_a_remote_is_one_project(url):
    assert normalise_remote(url) == "example.com/acme/shop"


@pytest.mark.parametrize(
    "urls",
    [
        [
            "git@ssh.dev.azure.com:v3/acme/web/shop",
            "https://acme@dev.azure.com/acme/web/_git/shop",
            "https://acme.visualstudio.com/web/_git/shop",
            "https://acme.visualstudio.com/DefaultCollection/web/_git/shop",
            "acme@vs-ssh.visualstudio.com:v3/acme/web/shop",
        ],
        ["https://dev.azure.com/acme/_git/shop", "git@ssh.dev.azure.com:v3/acme/shop/shop"],
        [
            "ssh://git@git.example.com:7999/web/shop.git",
            "https://git.example.com/scm/WEB/shop.git",
            "https://dana@git.example.com/bitbucket/scm/web/shop.git",
        ],
    ],
)
def test_a_forges_several_addresses_are_one_repository(urls):
    assert len({canonical_remote(normalise_remote(url)) for url in urls}) == 1


def test_a_group_named_scm_is_not_a_bitbucket_path():
    assert canonical_remote("gitlab.com/scm/web/shop") != canonical_remote("gitlab.com/web/shop")


@pytest.mark.parametrize(
    "url", ["", "shop", "/src/shop", "../shop", "C:/src/shop", "file:///shop", "https://host/"]
)
def test_a_folder_is_no_remote(url):
    with pytest.raises(ValueError, match="not a git remote"):
        normalise_remote(url)


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("src/**", "src/a/b.py", True),
        ("src", "src/a/b.py", True),
        ("src", "srcs/b.py", False),
        ("src/*.py", "src/a/b.py", False),
        ("src/**/*.{py,js}", "src/b.js", True),
        ("*.py", "deep/down/b.py", True),
        ("/*.py", "b.py", True),
        ("/*.py", "deep/b.py", False),
        ("ui-*", "*", False),
        ("a?c/x", "abc/x", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("app/[id]/page.tsx", "app/i/page.tsx", False),
        ("*a" * 60 + "b", "a" * 200, False),
        ("**/a/" * 40 + "b", "a/" * 100, False),
    ],
)
def test_matching(glob, path, expected):
    assert matches(glob, path) is expected


def test_a_folder_touches_the_globs_above_and_below_it():
    assert touches("src/api/**", "src")
    assert touches("src/**/*.py", "src/v1.2/")
    assert not touches("src/api/**", "docs")
    assert not touches("**/*.py", "README.md")


def test_globs_that_share_no_file_do_not_overlap():
    assert not overlap("*.py", "*.ts")
    assert not overlap("src/api", "src/web/**")
    assert overlap("src/**/test_*", "**/api/*.py")


GLOBS = st.lists(st.sampled_from(["a", "b", "*", "**", "a*", "?b", "{a,ab}"]), min_size=1).map(
    "/".join
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(a=GLOBS.filter(lambda g: g.count("{") < 4), b=st.sampled_from(["a", "*", "**/b", "a/*/b"]))
def test_globs_that_match_one_file_overlap(a, b):
    paths = ["a", "b", "ab", "a/b", "a/a/b", "ab/b", "a/ab/b"]
    assert overlap(a, b) == overlap(b, a)
    assert overlap(a, b) or not any(matches(a, path) and matches(b, path) for path in paths)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(a=GLOBS.filter(lambda g: g.count("{") < 4), b=GLOBS.filter(lambda g: g.count("{") < 4))
def test_a_scope_that_covers_another_matches_all_of_its_files(a, b):
    paths = ["a", "b", "ab", "xb", "x/b", "a/b", "a/x", "a/a/b", "ab/b", "x/y/z"]
    assert covers([a], [a])
    assert not covers([a], [b]) or all(matches(a, path) for path in paths if matches(b, path))


def test_a_glob_is_stored_in_one_spelling():
    assert clean_glob(r"app/\[id\]/**") == clean_glob(r"app\[id]\**") == "app/[id]/**"
    assert clean_glob("./*.md") == "/*.md"
    assert clean_glob(" `.\\src\\api\\` ") == "src/api"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("{a,..}/x", "leave the repository"),
        ("src/{a", "braces do not pair"),
        ("{a,b}" * 7, "more than 64"),
        ("{a,b}" * 6 + "x" * 60, "too much to match"),
        ("!tests", "cannot exclude"),
        ("./!tests", "cannot exclude"),
        ("/c:/shop", "relative to the repository"),
        ("a\nb", "line breaks"),
        ("a" * 301, "at most 300"),
    ],
)
def test_a_bad_glob_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        clean_glob(text)
