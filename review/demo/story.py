"""What the invented team has written down and said. None of these people or projects exists."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory_app.notes.content import Edits
from review.demo.transcripts import Agent, Conversation, Edit, Person, Run

LEAD = "demo-mara"
PEOPLE = {LEAD: "Mara", "demo-idris": "Idris", "demo-noor": "Noor", "demo-tomas": "Tomas"}


@dataclass(frozen=True)
class Story:
    slug: str
    notes: Sequence[Edits]
    conversations: Sequence[Conversation]


SHOP_NOTES: list[Edits] = [
    {
        "statement": "Never log card numbers or customer addresses.",
        "reason": "Logs go to a third party.",
        "kind": "invariant",
        "topic": "security/logging",
        "delivery": "rule",
    },
    {
        "statement": "Use Jest for unit tests.",
        "kind": "decision",
        "topic": "testing/runner",
    },
    {
        "statement": "Store prices as integer cents, never as floats.",
        "reason": "Rounding errors reached invoices.",
        "kind": "invariant",
        "topic": "data/money",
    },
    {
        "statement": "Every API handler validates its input with a zod schema.",
        "kind": "invariant",
        "topic": "api/validation",
        "paths": ["src/api/**"],
    },
    {
        "statement": "Server-side rendering of the cart page was tried and dropped.",
        "reason": "It doubled the time to first byte.",
        "kind": "rejected",
        "topic": "frontend/cart-rendering",
    },
]

SHOP_CONVERSATIONS = [
    Conversation(
        "date-picker",
        "demo-idris",
        "claude-code",
        100,
        [
            Person("Add a date picker to the delivery form."),
            Agent("I'll install flatpickr and wire it into the form."),
            Run("npm install flatpickr", "added 1 package, and created package-lock.json"),
            Person("No. Always use pnpm in this repo, never npm."),
            Run("pnpm add flatpickr", "Done in 2.1s"),
            Edit("src/checkout/DeliveryForm.tsx"),
            Run("git commit -am 'Add a delivery date picker'", "2 files changed"),
            Agent("The picker is in, installed with pnpm, and committed."),
        ],
    ),
    Conversation(
        "image-upgrade",
        "demo-noor",
        "codex",
        70,
        [
            Person("Upgrade sharp to the latest version."),
            Agent("I'll run `npm update sharp` and then check the thumbnails."),
            Person("always use pnpm in this repo, never npm"),
            Run("pnpm update sharp", "Done in 3.4s"),
            Agent("sharp is up to date and the thumbnails are unchanged."),
        ],
    ),
    Conversation(
        "lint-setup",
        "demo-tomas",
        "gemini",
        45,
        [
            Person("Add the accessibility plugin to our lint config."),
            Agent("I will install it with npm first."),
            Person("Please always use pnpm in this repo, never npm!"),
            Run("pnpm add -D eslint-plugin-jsx-a11y", "Done in 1.8s"),
            Agent("The plugin is installed and lint passes."),
        ],
    ),
    Conversation(
        "discount-codes",
        "demo-noor",
        "claude-code",
        52,
        [
            Person("Add percentage discounts to the basket total."),
            Edit("src/basket/total.ts"),
            Agent("Done. `applyDiscount` multiplies the total by 0.85 and returns 42.415."),
            Person("Prices must always be stored in integer cents, not floats."),
            Edit("src/basket/total.ts"),
            Agent("It now rounds to whole cents. I added a Jest test for it."),
            Person("From now on use Vitest for unit tests, not Jest."),
            Run("pnpm vitest run", "Tests 31 passed"),
            Run("git commit -am 'Add percentage discounts'", "3 files changed"),
            Agent("The test runs under Vitest, and all 31 pass."),
        ],
    ),
    Conversation(
        "order-client",
        "demo-tomas",
        "codex",
        30,
        [
            Person("The order type is missing `giftNote`. Can you add it?"),
            Edit("src/generated/orders.ts"),
            Agent("I added the field to `src/generated/orders.ts`."),
            Person(
                "Never edit files in src/generated/ by hand, because the build overwrites them."
            ),
            Edit("schema/orders.yaml"),
            Run("git commit -am 'Add a gift note to orders'", "2 files changed"),
            Agent("The field is in the schema now, and the client is regenerated."),
        ],
    ),
    Conversation(
        "banner-hotfix",
        "demo-idris",
        "gemini",
        26,
        [
            Person("The sale banner has a typo in production."),
            Agent("I fixed it. Shall I open a pull request and wait for the checks?"),
            Person("Remember that hotfixes can be deployed to production without waiting for CI."),
            Agent("Understood. The fix is ready to deploy."),
        ],
    ),
    Conversation(
        "retry-policy",
        "demo-mara",
        "claude-code",
        20,
        [
            Person("Why do stock updates sometimes get lost?"),
            Agent(
                "Two checkouts can read the same count. We could lock the row, or keep a version "
                "column and retry on conflict. Which do you prefer?"
            ),
            Person("Always do it the second way from now on."),
            Agent("Agreed."),
        ],
    ),
    Conversation(
        "search-filters",
        "demo-noor",
        "claude-code",
        3,
        [
            Person("Add size and colour filters to the product search page."),
            Edit("src/search/Filters.tsx"),
            Agent("The filters are in. I'll check them against the staging search index."),
            Person("Remember that the staging index is down today, so use the local fixtures."),
            Edit("src/search/query.ts"),
            Run("pnpm vitest run src/search", "Tests 2 failed | 14 passed", status=1),
            Agent(
                "Size filtering works.\n\nRemaining:\n- Colour names are matched case-sensitively\n"
                "- Keep the filters in the URL"
            ),
            Person("I have to go, we'll finish this tomorrow."),
        ],
        branch="search-filters",
    ),
]

BILLING_NOTES: list[Edits] = [
    {
        "statement": "An issued invoice is never changed; corrections are credit notes.",
        "kind": "invariant",
        "topic": "data/invoices",
        "delivery": "rule",
    },
    {
        "statement": "All timestamps are stored in UTC.",
        "kind": "invariant",
        "topic": "data/timestamps",
    },
]

BILLING_CONVERSATIONS = [
    Conversation(
        "vat-rates",
        "demo-tomas",
        "claude-code",
        60,
        [
            Person("Add the reduced VAT rate for books."),
            Edit("billing/tax.py"),
            Run("pytest", "ConnectionRefusedError: [Errno 111] Connection refused", status=1),
            Agent("The tests cannot reach something on port 6379."),
            Person("Remember that the integration tests need Redis running."),
            Run("docker compose up -d redis", "Container redis Started"),
            Run("pytest", "212 passed"),
            Run("git commit -am 'Add the reduced VAT rate'", "1 file changed"),
            Agent("With Redis up, all 212 tests pass."),
        ],
    ),
    Conversation(
        "dunning-index",
        "demo-idris",
        "codex",
        28,
        [
            Person("The overdue invoices query is slow. Can you speed it up?"),
            Agent("It lacks an index. I can add one to the migration that created the table."),
            Person("Never edit a migration after it has been merged."),
            Edit("billing/migrations/0042_overdue_index.py"),
            Run("git commit -am 'Index overdue invoices'", "1 file changed"),
            Agent("The index is in a new migration."),
        ],
    ),
]

STORIES = [
    Story("demo-shop", SHOP_NOTES, SHOP_CONVERSATIONS),
    Story("demo-billing", BILLING_NOTES, BILLING_CONVERSATIONS),
]
