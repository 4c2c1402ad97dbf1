"""An invented repository, a change to it, and what each note should make of that change."""

import json


def module(name):
    return "".join(f"{name}_{number} = {number}\n" for number in range(12))


def package_json(scripts, dependencies):
    return json.dumps({"scripts": scripts, "dependencies": dependencies}, indent=2)


BEFORE = {
    ".gitignore": "",
    "Makefile": ".PHONY: seed smoke test\nseed:\n\t./seed\nsmoke:\n\t./smoke\ntest:\n\tpytest\n",
    "justfile": "deploy env='qa':\n  ./deploy\nfmt:\n  ruff format\n",
    "package.json": package_json(
        {"storybook": "sb dev", "build": "vite build", "e2e": "playwright test"},
        {"moment": "^2.0.0", "zod": "^3.0.0", "left-pad": "^1.0.0"},
    ),
    "requirements.txt": "Flask_Login==0.6\nhttpx==0.27\n",
    "README.md": "Call `apply_coupon` and `charge_card`.\n",
    "dist/bundle.js": "var built = 1\n",
    "docs/old guide/intro.md": module("intro"),
    "examples/sample.py": module("sample"),
    "scripts/reindex.sh": module("reindex"),
    "src/api/routes.py": module("routes"),
    "src/api/schemas.py": module("schemas"),
    "src/cart.py": (
        "def apply_coupon(cart):\n    return cart\n\n\nTAX_RATE = 1\n\n\n"
        "def charge_card(cart):\n    return 1\n\n\nclass CartStore:\n    pass\n\n\n"
        "def cart_total(cart):\n    return 2\n\n\ndef round_price(price):\n    return price\n"
    ),
    "src/config.py": 'import os\n\nurl = os.environ["LEGACY_DB_URL"]\n',
    "src/jobs/nightly.py": module("nightly"),
    "src/legacy_api.py": "def oldApi():\n    pass\n",
    "src/mail.py": module("mail"),
    "src/pay.py": module("pay"),
    "src/reports/weekly.py": module("weekly"),
    "src/settings.py": module("settings"),
    "src/tax.py": module("tax"),
    "src/utils.py": module("utils"),
    "tools/src/utils.py": module("tool"),
    "web/src/hooks.ts": (
        "export const useBasket = () => useMemo(() => 1)\n\nlet a\n\n"
        "export function fetchOrders(user: User) {\n  return 1\n}\n\nlet b\n\n"
        "class Api {\n  async retryUpload(file: File): Promise<void> {\n  }\n}\n"
    ),
    "web/src/theme.ts": module("theme"),
}

AFTER = {
    ".gitignore": "dist/\n",
    "Makefile": ".PHONY: seed sanity test\nsanity:\n\t./smoke\ntest: lint\n\tpytest -q\n",
    "justfile": "fmt:\n  ruff format .\n",
    "package.json": package_json(
        {"build": "vite build --minify", "test:e2e": "playwright test"}, {"zod": "^4.0.0"}
    ),
    "requirements.txt": "HTTPX==0.28\n",
    "dist/bundle.js": None,
    "examples/sample.py": None,
    "scripts/reindex.sh": None,
    "src/api/routes.py": None,
    "src/api/schemas.py": None,
    "src/http/routes.py": module("routes"),
    "src/http/schemas.py": module("schemas"),
    "src/cart.py": (
        "# apply_coupon used to be here\nTAX_RATE = 2\n\n\n"
        "def take_payment(cart):\n    return 1\n\n\nclass BasketStore:\n    pass\n\n\n"
        "def cart_total(cart, currency):\n    return 3\n"
    ),
    "src/prices.py": "def round_price(price):\n    return price\n",
    "src/config.py": "import os\n",
    "src/jobs/nightly.py": None,
    "src/legacy_api.py": None,
    "src/mail.py": None,
    "src/email.py": module("mail") + "more = 1\n",
    "src/pay.py": None,
    "src/billing/pay.py": module("pay"),
    "src/reports/weekly.py": None,
    "src/settings.py": None,
    "src/conf/settings.py": module("settings"),
    "src/tax.py": "rewritten = True\n",
    "src/utils.py": None,
    "web/src/hooks.ts": (
        "export const useBasket = () => 1\n\nlet a\n\n"
        "export function loadOrders(user: User) {\n  return 1\n}\n\nlet b\n\nclass Api {\n}\n"
    ),
    "web/src/theme.ts": None,
    "web/src/tokens.ts": module("theme"),
}

DELETIONS = [
    "Rebuild the search index with `scripts/reindex.sh`.",
    "Never edit `nightly.py` by hand.",
    "Background work lives in src/jobs/ and runs at night.",
    "String helpers belong in `src/utils.py`.",
    "Discounts go through `apply_coupon()`.",
    "Failed transfers are repeated by `retryUpload`.",
    "The archive database is found through `LEGACY_DB_URL`.",
    "Preview components with `npm run storybook`.",
    "Fill a fresh database with `make seed`.",
    "Ship to QA with `just deploy`.",
    "Dates are formatted with the `moment` package.",
    "Sign-in is built on the `flask-login` package.",
    ("Figures are rounded to whole euros.", "src/reports/**"),
]

# Each with its mended wording, or scope.
RENAMES = {
    "Payment code lives in `src/pay.py`.": "Payment code lives in `src/billing/pay.py`.",
    "Templates are rendered in mail.py.": "Templates are rendered in email.py.",
    "Colours come from `src/theme.ts`.": "Colours come from `src/tokens.ts`.",
    "Endpoints are declared under `src/api/`.": "Endpoints are declared under `src/http/`.",
    "Never call `charge_card()` directly.": "Never call `take_payment()` directly.",
    "State is kept by `CartStore`.": "State is kept by `BasketStore`.",
    "Lists are paged by `fetchOrders`.": "Lists are paged by `loadOrders`.",
    "Browser tests start with `pnpm e2e`.": "Browser tests start with `pnpm test:e2e`.",
    "After a release, `make smoke` pings it.": "After a release, `make sanity` pings it.",
    ("Responses are snake case.", "src/api/**/*.py"): "src/http/**/*.py",
}

HARMLESS = [
    "Sales tax is worked out in `src/tax.py`.",
    "`TAX_RATE` is a percentage.",
    "`cart_total()` includes shipping.",
    "Amounts pass through `round_price`.",
    "Feature switches are in `settings.py`.",
    "Bundle with `npm run build`.",
    "`make test` needs Redis.",
    "Tidy the code with `just fmt`.",
    "Forms are validated with the `zod` package.",
    "Outgoing requests use the `httpx` library.",
    "The design is at https://example.com/acme/shop/blob/main/src/pay.py and nowhere else.",
    "Keep demos short, e.g. `examples/sample.py`.",
    "Name fixtures like `path/to/your_file.py`.",
    "The server loads `dist/bundle.js`.",
    "Local secrets go in `config/local.env.json`.",
    "Never use `oldApi`.",
    "`src/legacy_api.py` was removed in spring.",
    "Pad with padStart instead of the `left-pad` package.",
    "Wrap costly selectors in `useMemo`.",
    ("Icons are inline.", "mobile/**"),
]
