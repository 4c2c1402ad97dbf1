import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.text.entities import entity_key, mentions


def found(text):
    return [(mention.kind, mention.key) for mention in mentions(text)]


@pytest.mark.parametrize(
    ("text", "kind", "key"),
    [
        ("Edit src/api/views.py, then restart.", "file", "src/api/views.py"),
        ("See `./src/api/views.py:42`.", "file", "src/api/views.py"),
        ("See src\\api\\views.py.", "file", "src/api/views.py"),
        ("See [the guide](docs/guide.md).", "file", "docs/guide.md"),
        ("Run `pytest tests/test_a.py::test_b -x`.", "file", "tests/test_a.py"),
        ("Handlers live in `src/api/`.", "file", "src/api"),
        ("Keep the Dockerfile small.", "file", "Dockerfile"),
        ("修改settings.py。", "file", "settings.py"),
        ("Never mock SessionStore.", "symbol", "sessionstore"),
        ("Call `session_store(user)` once.", "symbol", "sessionstore"),
        ("Call `Order.total()`.", "symbol", "order.total"),
        ("Set STRIPE_KEY first.", "symbol", "stripekey"),
        ("Postgres, or PostgreSQL, holds it.", "service", "postgresql"),
        ("Ask the billing service.", "service", "billingservice"),
        ("Restart billing-service.", "service", "billingservice"),
        ("Run `pip install python-dateutil`.", "package", "pythondateutil"),
        ("Pin httpx==0.27.", "package", "httpx"),
        ("Import from `@acme/ui`.", "package", "@acme/ui"),
        ("Run `pnpm test:e2e`, or npm run test:e2e.", "script", "npm test:e2e"),
        ("Run `make lint`.", "script", "make lint"),
    ],
)
def test_a_thing_is_found_once_under_its_key(text, kind, key):
    assert found(text) == [(kind, key)]


@pytest.mark.parametrize(
    "text",
    [
        "See https://example.com/docs/setup_guide.md or github.com/acme/shop/README.md.",
        "Write to first_last@example.com.",
        "Put it in path/to/thing.py, `src/<name>/index.ts`, foo.py or `MyComponent.tsx`.",
        "Name tests after the module (e.g. `test_orders.py`).",
        "Use short names such as `getUser` and `basic.tsx`.",
        "Name the file like `orders_test.go`.",
        "Tests end in `.test.ts` or `_test.go`, and match `src/**/*.py`.",
        "Read /etc/nginx.conf, ~/.config/tool.toml and ../other/setup.py.",
        "Use Node.js and/or TypeScript on macOS for CI/CD, i.e. on GitHub.",
        "Send `application/json` to `origin/main` with `console.log` off.",
        "Make sure that the same service returns `true`, in camelCase.",
        "Run `pnpm install` on 3.11 and list the file(s).",
    ],
)
def test_urls_examples_and_ordinary_words_are_no_mentions(text):
    assert found(text) == []


def test_an_example_ends_with_its_bracket():
    assert found("Put helpers (e.g. `a.py`) in `lib/util.py`.") == [("file", "lib/util.py")]


def test_a_symbol_keeps_the_spelling_to_look_for():
    assert [mention.text for mention in mentions("Call `loadUser(id)`.")] == ["loadUser"]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("session store", "SessionStore"),
        ("Session-Store", "session_store"),
        ("postgres", "PostgreSQL"),
        ("BillingService", "the billing service"),
        ("./src/app.py", "src/app.py"),
        ("yarn build", "npm run build"),
        ("npm build", "npm run build"),
        ("redis cluster", "RedisCluster"),
    ],
)
def test_a_typed_name_resolves_to_the_mentioned_key(typed, written):
    assert [entity_key(typed)] == [mention.key for mention in mentions(written)]


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet="aB_./\\`()-: @1\n"))
def test_a_mention_is_always_quoted_from_the_text(text):
    assert all(mention.key and mention.text in text for mention in mentions(text))
