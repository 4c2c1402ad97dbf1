import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.judging.compare import FACTS, compare

SAME_WORDS = [
    ("Use pnpm, not npm.", "use pnpm not npm"),
    ("Always use `pnpm`, never npm", "Please use pnpm, NOT npm!"),
    ("Never commit to the main branch.", "Don’t commit to main branch"),
    ("A release can't be undone", "Release cannot be undone."),
    ("Use pnpm", "Use p\u200bnpm."),
    ("使用相对路径。", "使用相对路径"),
]

OPPOSITE_NEGATION = [
    ("Squash commits when merging", "Never squash commits when merging"),
    ("Always squash commits.", "Do not squash commits."),
    ("Tests need Redis", "Tests no longer need Redis"),
    ("The build needs Docker", "The build doesn't need Docker"),
    ("You must rebase", "You mustn't rebase"),
    ("Benutze Tabs", "Benutze keine Tabs"),
    ("使用相对路径", "不要使用相对路径"),
]

SWAPPED = [
    ("Use pnpm, not npm.", "Use npm, not pnpm."),
    ("Use pnpm to install packages.", "Use yarn to install packages."),
    ("The service needs Python 3.11", "The service needs Python 3.12"),
    ("Retry failed uploads 3 times", "Failed uploads get retried 5 times"),
    ("Fixtures live in `tests/data/`", "Fixtures live in `tests/fixtures/`"),
    ("Use Jest for unit tests", "From now on use Vitest for unit tests, not Jest"),
]

# A negation differs, and yet both may hold.
NOT_OPPOSITE = [
    ("Use pnpm", "No, use pnpm"),
    ("Tests are not allowed here", "No tests are allowed here"),
    ("Commit with --verify", "Commit with --no-verify"),
    ("Never log passwords", "Always log the request id"),
    ("Do not always rebase", "Rebase"),
    ("The billing service listens on 8001", "The search service does not listen on 8001"),
]

# Alike enough to tempt, and different in meaning.
NEAR_MISSES = [
    ("Write ID, not Id", "Write Id, not ID"),
    ("Delete branches with git branch -d", "Delete branches with git branch -D"),
    ("The table is `user`", "The table is `users`"),
    ("The table is called user", "The table is called users"),
    ("Copy from staging to production", "Copy from production to staging"),
    ("Sync to the mirror", "Sync from the mirror"),
    ("The API uses the worker", "The worker uses the API"),
    ("Lint before testing", "Test before linting"),
    ("Tabs for Go, spaces for Python", "Spaces for Go, tabs for Python"),
    ("Timeout 5, retries 3", "Timeout 3, retries 5"),
    ("Require node >= 20", "Require node <= 20"),
    ("Run make test", "Run just test"),
    ("Run make test", "Run go test"),
    ("One database per team", "One database per project"),
    ("Mocks are okay", "Mocks are required"),
    ("Never use npm, and commit the lockfile", "Never use npm, and never commit the lockfile"),
    ("Update snapshots when tests fail", "Update snapshots, not when tests fail"),
    ("Use C++", "Use C#"),
    ("Format Go code", "Format code"),
    ("Use pnpm for scripts", "Use pnpm for installs"),
    ("Use pnpm", "We used pnpm"),
    ("Use pnpm", "Use pnpm?"),
    ("Do not always rebase", "Do not rebase"),
    ("Ignore .env", "Ignore env"),
    ("Use plan A first", "Use plan first"),
    ("Use pnpm", "Use pnpm because it is fast, but not in CI"),
    ("Use pnpm", "Use pnpm because it is fast. Not in CI."),
    ("Use the cache", "Use the cache — Except on Windows"),
    ("Don't run all tests", "Don't run any tests"),
    ("Do not rebase", "You do not need to rebase"),
    ("Tests are required", "Tests are not required"),
    ("Skip the tests", "Never skip the tests"),
    ("Commit with tests", "Commit without tests"),
    ("Never commit with tests", "Never commit without tests"),
    ("Never forget to rebase", "Never rebase"),
    ("Turn the cache on", "Turn the cache off"),
    ("I run the migrations", "You run the migrations"),
    ("You must rebase", "You may rebase"),
    ("Rebase if asked", "Rebase unless asked"),
    ("Run lint and tests", "Run lint or tests"),
    ("Use v1 because v2 is broken", "Use v1 because v3 is broken"),
    ("Keep it before the merge", "Keep it after the merge"),
    ("Lint runs before", "Lint runs after"),
    ("Any reviewer must approve", "Every reviewer must approve"),
    ("Run the tests", "Write the tests"),
    ("Send requests to the proxy", "Send requests through the proxy"),
    ("Benutze Tabs", "Benutze keine Tabs"),
    ("使用相对路径", "不使用相对路径"),
    ("word " * 300 + "on", "word " * 300 + "off"),
]

COMPATIBLE = [
    ("Shop guide > Code style: Sort imports", "Shop guide > Code style: Wrap at 100"),
    ("Use pnpm, not npm.", "Dates are stored in UTC."),
    ("`make lint` - Check the code style", "`make docs` - Build the manual"),
    ("Use pnpm, not npm.", "Never commit the `dist/` folder."),
    ("In scripts, print progress to stderr", "In handlers, return errors as JSON"),
    ("Never log access tokens", "Log the request id with every error"),
]


@pytest.mark.parametrize(("a", "b"), SAME_WORDS)
def test_the_same_words_are_a_duplicate(a, b):
    assert compare(a, b, None) == "duplicate"


@pytest.mark.parametrize(("a", "b"), OPPOSITE_NEGATION)
def test_the_same_words_with_the_opposite_negation_are_a_contradiction(a, b):
    assert compare(a, b, None) == "contradiction"


@pytest.mark.parametrize("similarity", [None, 0.8])
@pytest.mark.parametrize(("a", "b"), SWAPPED)
def test_a_swapped_tool_or_version_is_only_pointed_out(a, b, similarity):
    assert compare(a, b, similarity) == "differs"


@pytest.mark.parametrize(("a", "b"), NOT_OPPOSITE)
def test_no_similarity_makes_a_fact(a, b):
    assert compare(a, b, 1.0) not in FACTS


@pytest.mark.parametrize(("a", "b"), NEAR_MISSES, ids=lambda text: text[:40])
def test_a_different_meaning_is_never_a_duplicate(a, b):
    assert compare(a, b, 1.0) != "duplicate"


@pytest.mark.parametrize("similarity", [None, 0.4])
@pytest.mark.parametrize(("a", "b"), COMPATIBLE)
def test_rules_about_different_things_are_compatible(a, b, similarity):
    assert compare(a, b, similarity) == "compatible"


@pytest.mark.parametrize(
    ("a", "b", "similarity"),
    [
        ("Keep pull requests small", "Pull requests stay short and focused", 0.8),
        ("发布之前必须更新变更日志。", "变更日志要在每次发布前更新。", None),
    ],
)
def test_a_rewording_is_left_to_a_person(a, b, similarity):
    assert compare(a, b, similarity) == "similar"


PIECES = ["use", "not", "never", "pnpm", "npm", "`", "(", ")", ",", ":", "—", "if", "in", "3", "'"]
statements = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(statements, statements, st.none() | st.floats(-1, 1))
def test_order_of_the_two_does_not_matter(a, b, similarity):
    assert compare(a, b, similarity) == compare(b, a, similarity)
