import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.judging.compare import compare
from training.pairs.corpus import written_pairs

REWORDINGS = [
    ("Use pnpm, not npm.", "use pnpm not npm"),
    ("Always use pnpm, never npm", "we use pnpm instead of npm in this repo"),
    ("Don't use npm, use pnpm", "Use pnpm rather than npm to install packages."),
    ("Prefer `rg` over `grep`.", "Please use rg, not grep"),
    ("Never commit directly to main.", "Don’t commit straight to main!"),
    ("Run the linter before committing.", "Before you commit, always run lint"),
    ("Tests must be run before pushing", "make sure to run the tests before you push"),
    ("Use tabs for indentation", "Indent with tabs."),
    ("Never mock the database in tests", "In tests, do not mock the DB."),
    ("Mocks are not allowed", "No mocks."),
    ("Pull requests need two approvals", "Every PR requires 2 approvals."),
    ("Store money as integer cents", "Store money as integer cents because floats round badly."),
    ("Never edit generated files by hand", "Do not modify generated files manually"),
    ("Never edit generated files by hand", "Don't manually edit the generated files."),
    ("Migrations go in db/migrate", "Put migrations in db/migrate."),
    ("Use pnpm", "Use p\u200bnpm."),
]

REVERSALS = [
    ("Use pnpm, not npm.", "Use npm, not pnpm."),
    ("Use pnpm to install packages.", "Use yarn to install packages."),
    ("Prefer fakes over mocks", "Prefer mocks over fakes"),
    ("The service needs Python 3.11", "The service needs Python 3.12"),
    ("Retry failed uploads 3 times", "Retry failed uploads 5 times"),
    ("Squash commits when merging", "Never squash commits when merging"),
    ("Use mocks in unit tests", "Mocks are not allowed in unit tests"),
    ("Run migrations before the deploy", "Run migrations after the deploy"),
    ("Fixtures live in `tests/data/`", "Fixtures live in `tests/fixtures/`"),
    ("Reset the data with `make reset`", "`make reset` - never use this"),
    ("Indent with tabs", "Indent with spaces"),
    ("The API gateway listens on port 8080", "The API gateway listens on port 9090"),
    ("Use Jest for unit tests", "Use Vitest for unit tests"),
    ("Use structlog for logging", "Use loguru for logging"),
    ("We use Node 18", "We use Node 22"),
    ("Node 18 is required", "Node 20 is required"),
    ("Jest runs the unit tests", "Vitest runs the unit tests"),
    ("Tests need Redis", "Tests no longer need Redis"),
    ("Service 3 retries 5 times", "Service 3 retries 2 times"),
    ("Allow 3 retries", "Allow 5 retries"),
    ("Two reviewers must approve", "Three reviewers must approve"),
    ("Use npm in docs/", "Use pnpm in docs/"),
    ("Put fixtures in tests/data", "Put fixtures in tests/fixtures"),
]

# The same kind of thing, said of different subjects.
SIBLINGS = [
    ("The billing service listens on port 8001", "The search service listens on port 8002"),
    ("Postgres listens on 5432", "MySQL listens on 3306"),
    ("Service 3 retries 5 times", "Service 4 retries 2 times"),
    ("Service 3 retries 4 times", "Service 4 retries 3 times"),
    ("The orders table is owned by team Red", "The users table is owned by team Blue"),
    ("The refund job `a_1` retries with backoff", "The refund job `b_2` retries with backoff"),
    ("Run module_12's tests with make test-12", "Run module_13's tests with make test-13"),
    ("Indent Go files with tabs", "Indent Python files with spaces"),
    ("Never log passwords", "Always log the request id"),
    ("Never log passwords", "Never log card numbers"),
    ("Use pytest in api/", "Use vitest in web/"),
    ("In api/, use npm", "In web/, use pnpm"),
    ("The timeout is 5 seconds in staging", "The timeout is 30 seconds in production"),
    ("Use snake_case for columns", "Use PascalCase for classes"),
    ("We use Node 18", "We use Python 3.12"),
    ("Tests need Redis", "Tests need Postgres"),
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
    ("Use pnpm, not npm.", "Dates are stored in UTC."),
    ("`make lint` - Check the code style", "`make docs` - Build the manual"),
    ("Use pnpm, not npm.", "Never commit the `dist/` folder."),
    ("In scripts, print progress to stderr", "In handlers, return errors as JSON"),
    ("Never log access tokens", "Log the request id with every error"),
]


@pytest.mark.parametrize("similarity", [None, 0.8])
@pytest.mark.parametrize(("a", "b"), REWORDINGS)
def test_plain_rewordings_fold(a, b, similarity):
    found = compare(a, b, similarity)
    assert (found.label, found.sure) == ("duplicate", True)


@pytest.mark.parametrize("similarity", [None, 0.9])
@pytest.mark.parametrize(("a", "b"), REVERSALS)
def test_a_reversal_is_a_contradiction(a, b, similarity):
    found = compare(a, b, similarity)
    assert (found.label, found.sure) == ("contradiction", False)


@pytest.mark.parametrize(("a", "b"), NEAR_MISSES, ids=lambda text: text[:40])
def test_a_different_meaning_never_folds_however_similar(a, b):
    assert not compare(a, b, 1.0).sure
    assert not compare(b, a, 1.0).sure


@pytest.mark.parametrize("similarity", [None, 0.4])
@pytest.mark.parametrize(("a", "b"), COMPATIBLE)
def test_rules_about_different_things_are_compatible(a, b, similarity):
    assert compare(a, b, similarity).label == "compatible"


@pytest.mark.parametrize("similarity", [None, 0.95])
@pytest.mark.parametrize(("a", "b"), SIBLINGS)
def test_siblings_are_compatible_however_similar(a, b, similarity):
    assert compare(a, b, similarity).label == "compatible"
    assert compare(b, a, similarity).label == "compatible"


def test_a_loose_rewording_is_left_to_a_person():
    found = compare("Keep pull requests small", "Pull requests stay short and focused", 0.8)
    assert (found.label, found.sure) == ("duplicate", False)


def test_nothing_but_duplicates_folds_in_the_training_corpus():
    folded = {label for a, b, label in written_pairs() if compare(a, b, None).sure}
    assert folded == {"duplicate"}


PIECES = ["use", "not", "never", "pnpm", "npm", "`", "(", ")", ",", ":", "—", "if", "in", "3", "'"]
statements = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(statements, statements, st.none() | st.floats(-1, 1))
def test_order_of_the_two_does_not_matter(a, b, similarity):
    found = compare(a, b, similarity)
    assert found == compare(b, a, similarity)
    assert 0 < found.confidence <= 1
