"""Who may do what. Each row is a request that works, and those for whom it does."""

from dataclasses import dataclass, field

LEADS = {"lead"}
DECIDERS = LEADS | {"owner"}  # every note and card here lies in the owner's paths
AUTHOR = {"author"}
WRITERS = DECIDERS | AUTHOR | {"developer"}
MEMBERS = WRITERS | {"viewer"}
ADMIN = {"admin"}
KEEPERS = ADMIN | {"outsider"}  # of the organisation's rules
SIGNED_IN = MEMBERS | ADMIN | {"outsider", "removed"}
ANYONE = SIGNED_IN | {"nobody", "lead's token", "bot's token"}

WRITING_TOKENS = {f"{name}'s token" for name in WRITERS | {"bot"}}
READING_TOKENS = WRITING_TOKENS | {"viewer's token", "read-only token", "read-only-bot's token"}
TOKENS = READING_TOKENS | {f"{name}'s token" for name in SIGNED_IN}
TOKENS |= {"other project's token", "other-bot's token"}


@dataclass(frozen=True)
class Row:
    method: str
    path: str
    allowed: set[str]
    data: dict = field(default_factory=dict)
    # An answer other than success, for a request that gets past the door and no further.
    then: int | None = None

    @property
    def takes_tokens(self):
        return self.path.startswith(("/api/", "/mcp"))

    def __str__(self):
        return f"{self.method} {self.path}"


def get(path, allowed, then=None, /, **query):
    return Row("GET", path, allowed, query, then)


def post(path, allowed, then=None, /, **data):
    return Row("POST", path, allowed, data, then)


P, API = "/p/{slug}/", "/api/v1/projects/{slug}/"


def card(verb, allowed, which="card", /, **data):
    path = f"{P}candidates/{{{which}.public_id}}/{verb}/"
    return post(path, allowed, version=f"{{{which}.version}}", **data)


def note(verb, allowed, which="note", /, **data):
    return post(f"{P}notes/{{{which}}}/{verb}/", allowed, version=f"{{{which}.version}}", **data)


def findings(at):
    def fix(verb, which, allowed=DECIDERS, then=None, /, **data):
        data["version"] = f"{{{which}.note.version}}"
        if which in ("duplicate", "contradiction"):
            data["other_version"] = f"{{{which}.other.version}}"
        return post(f"{at}{{{which}}}/{verb}/", allowed, then, **data)

    return [
        get(at + "{due}/", MEMBERS),
        fix("archive", "drift"),
        fix("confirm", "due"),
        fix("dismiss", "due"),
        fix("edit", "due", statement="Modals keep the focus."),
        fix("label", "drift"),
        fix("merge", "duplicate"),
        fix("rename", "drift"),
        fix("skip", "due"),
        fix("supersede", "contradiction"),
        fix("undo", "vague", LEADS),
        # No finding here offers these. The notes' own rows check the same decisions.
        fix("promote", "due", WRITERS, 409),
        fix("search_only", "due", WRITERS, 409),
        fix("unguard", "due", WRITERS, 409),
    ]


ACCOUNTS = [
    get("/accounts/login/", ANYONE),
    post("/accounts/login/", ANYONE, username="lead", password="wrong"),
    post("/accounts/logout/", ANYONE),
    get("/accounts/profile/", SIGNED_IN),
    get("/accounts/sessions/", SIGNED_IN),
    post("/accounts/sessions/", SIGNED_IN),
    post("/accounts/profile/", SIGNED_IN, first_name="Ann"),
    get("/accounts/password/", SIGNED_IN),
    get("/accounts/reset/", ANYONE),
    get("/accounts/reset/{reset}", ANYONE),
    get("/accounts/join/{key}/", ANYONE),
    post("/accounts/oidc/", ANYONE, 404),  # no provider is configured
    get("/accounts/oidc/callback/", ANYONE, 404),
    get("/accounts/tokens/", SIGNED_IN),
    post("/accounts/tokens/", SIGNED_IN, name="Laptop", scope="read"),
    post("/accounts/tokens/{token}/revoke/", AUTHOR),
]

INSTALLATION = [
    get("/", SIGNED_IN),
    get("/inbox/", SIGNED_IN),
    get("/health/", SIGNED_IN),
    get("/healthz", ANYONE),
    get("/metrics", set()),  # it takes a token of its own
    get("/memory.pyz", ANYONE),
    get(P + "settings/bots/", LEADS),
    post(P + "settings/bots/", LEADS, name="nightly"),
    post(P + "settings/bots/{bot}/token/", LEADS),
    get("/projects/new/", LEADS | ADMIN | {"outsider"}),  # who leads another project
    post("/projects/new/", LEADS | ADMIN | {"outsider"}, slug="new"),
    get("/invite/", LEADS | {"outsider"}),
    post("/invite/", LEADS | {"outsider"}, 422, invitee="Bo", role="lead", projects="none"),
    get("/admin/", ADMIN),
    get("/admin/purge/", ADMIN),
    post("/admin/purge/", ADMIN, string="Buttons are rounded"),
    post("/admin/projects/{slug}/join/", ADMIN),
    post("/admin/people/{person}/password-link/", ADMIN),
    get("/distiller/", ADMIN),
    post("/distiller/test/", ADMIN),
    get("/distiller/model/", ADMIN),
    post("/distiller/model/", ADMIN, 422, provider="anthropic"),
    post("/distiller/model/remove/", ADMIN),
    post("/distiller/read-again/", ADMIN),
]

TEAM = [
    get(P + "settings/", MEMBERS),
    get(P + "settings/edit/", LEADS),
    post(P + "settings/edit/", LEADS, default_branch="main", budget=2000, retention_days=9),
    get(P + "settings/owners/", MEMBERS),
    post(P + "settings/owners/", LEADS, text="* @lead"),
    get(P + "settings/members/{member}/", LEADS),
    post(P + "settings/members/{member}/", LEADS, role="lead"),
    post(P + "settings/members/{member}/remove/", LEADS),
    post(P + "settings/invitations/{invitation}/withdraw/", LEADS),
    get(P + "connect/", MEMBERS),
    post(P + "connect/", MEMBERS),
]

CARDS = [
    get(P + "queue/", MEMBERS),
    get(P + "queue/bulk/", WRITERS),
    post(P + "queue/bulk/", WRITERS, verb="reject", card="{draft.public_id}:{draft.version}"),
    get(P + "mine/", WRITERS),
    get(P + "candidates/{card.public_id}/", MEMBERS),
    get(P + "candidates/{draft.public_id}/", AUTHOR),
    get(P + "candidates/{card.public_id}/route/", DECIDERS),
    card("route", DECIDERS, to="line"),
    card("approve", DECIDERS),
    card("approve", AUTHOR, "draft"),
    card("ask", DECIDERS, text="Why?"),
    card("comment", WRITERS, text="Yes."),
    card("discard", WRITERS),
    card("effect", WRITERS),
    card("find", WRITERS, find_to_merge="cents"),
    card("start-routing", WRITERS),
    get(P + "paths/", WRITERS, paths="src"),
    card("merge", DECIDERS, note="{note}"),
    card("reject", DECIDERS, reason="No."),
    card("restore", DECIDERS, "rejected"),
    card("reword", AUTHOR, statement="Prices are in cents."),
    card("snooze", DECIDERS),
    card("supersede", DECIDERS, note="{note}"),
    card("vouch", WRITERS),
    card("withdraw", AUTHOR),
]

NOTES = [
    get(P + "notes/", MEMBERS),
    get(P + "notes/", MEMBERS, format="csv"),
    get(P + "notes/", MEMBERS, tab="shared"),
    get(P + "notes/new/", WRITERS),
    post(P + "notes/new/", DECIDERS, statement="Links are underlined.", paths="web/**"),
    post(P + "back-test/", LEADS, guard_commands="npm install*"),
    get(P + "notes/{note}/", MEMBERS),
    get(P + "notes/{shared}/", MEMBERS),
    get(P + "notes/{note}/exposure/", MEMBERS),
    get(P + "notes/{note}/route/", DECIDERS),
    note("route", DECIDERS, to="line"),
    note("archive", DECIDERS, reason="Old"),
    note("archive", LEADS, "rule", reason="Old"),
    note("confirm", DECIDERS),
    note("demote", LEADS, "rule"),
    note("edit", DECIDERS, statement="Buttons are round."),
    note("edit", LEADS, paths="api/**"),
    note("pin", LEADS),
    note("promote", LEADS),
    note("restore", DECIDERS, "archived"),
    note("share", LEADS, projects="other"),
    note("suspend", WRITERS, reason="Wrong"),
    note("unlink", DECIDERS, link="{link}"),
    note("unpin", LEADS, "pinned"),
    note("unshare", LEADS, "shared"),
    get(P + "handoffs/", WRITERS),
    post(
        P + "handoffs/{handoff}/tick/",
        LEADS | AUTHOR,
        version="{handoff.version}",
        done="Wire it up",
    ),
    post(P + "handoffs/{handoff}/share/", LEADS, version="{handoff.version}"),
    get(P + "log/", MEMBERS),
    get(P + "log/{decision}/undo/", WRITERS),
    post(P + "log/{decision}/undo/", LEADS),
    get(P + "log/roll-back/{earlier}/", LEADS),
    post(P + "log/roll-back/{earlier}/", LEADS, version="{project.version}", reason="Back"),
]

ORG = "/p/organisation/"
ORGANISATION = [
    get("/organisation/", KEEPERS),
    post("/organisation/keepers/", ADMIN, keeper="lead"),
    post(ORG + "settings/members/{keeper}/remove/", KEEPERS),  # the outsider steps down
    get(ORG + "queue/", KEEPERS),
    post(ORG + "candidates/{org_card.public_id}/approve/", KEEPERS, version="{org_card.version}"),
    get(ORG + "notes/{org_rule}/", KEEPERS),
    post(ORG + "notes/{org_rule}/edit/", KEEPERS, version="{org_rule.version}", reason="Audits"),
    get(P + "notes/", MEMBERS, tab="organisation"),
    get(P + "notes/{org_rule}/", MEMBERS),
    post(P + "notes/{org_rule}/edit/", set(), version="{org_rule.version}", reason="Audits"),
    note("exception", LEADS, "org_rule", reason="A mirror"),
    note("exception/lift", LEADS, "excepted"),
]

MEMORY = [
    get(P + "memory/", MEMBERS),
    get(P + "memory/diff/", MEMBERS),
    get(P + "memory/preview/", MEMBERS, task="checkout"),
    get(P + "memory/receipts/", MEMBERS),
    get(P + "memory/receipts/{receipt}/", MEMBERS),
    get(P + "search/", MEMBERS, q="dentist"),
    get(P + "search/", MEMBERS, q="checkout button"),
    get(P + "insights/", MEMBERS),
    get(P + "sessions/", MEMBERS, whose="all"),
    post(P + "sessions/upload/", WRITERS, 422),
    post(P + "sessions/retry/", WRITERS),
    get(P + "sessions/{session}/", AUTHOR),
    post(P + "sessions/{session}/delete/", AUTHOR),
]

GROOMING = [
    get(P + "grooming/", MEMBERS),
    post(P + "grooming/gather/", LEADS),
    post(P + "grooming/start/", LEADS),
    get(P + "grooming/due/", MEMBERS),
    post(P + "grooming/due/", WRITERS),
    get(P + "grooming/{grooming}/", MEMBERS),
    *(post(f"{P}grooming/{{grooming}}/{verb}/", LEADS) for verb in ("pause", "resume", "finish")),
    *findings(P + "grooming/"),
    *findings(P + "grooming/{grooming}/"),
]

REPOSITORY = [
    get(P + "references/", MEMBERS),
    post(P + "references/upload/", WRITERS, 422),
    post(P + "references/forget/", LEADS, path="AGENTS.md"),
    get(P + "open-items/", MEMBERS),
    get(P + "open-items/patch/", MEMBERS),
    get(P + "open-items/{item}/", MEMBERS),
    get(P + "open-items/{item}/download/", MEMBERS),
    *(post(f"{P}open-items/{{item}}/{verb}/", LEADS) for verb in ("done", "drop", "reopen")),
]

CHECK = {"commit": "a" * 40, "committed_at": "2026-01-01T00:00:00Z", "version": 0}
SOURCE = {"id": "a" * 24, "title": "Queue", "posts": [{"id": "b" * 24, "text": "We use SQS."}]}
ANY_CALLER = ANYONE | TOKENS

HTTP = [
    get("/api/v1/", ANY_CALLER, 404),
    get("/api/v1/docs", ANY_CALLER),
    get("/api/v1/openapi.json", ANY_CALLER),
    get("/api/v1/me", TOKENS),
    get(API + "memory", READING_TOKENS),
    get(API + "search", READING_TOKENS, q="dentist", sessions="true", history="true"),
    get(API + "candidates", READING_TOKENS, status="all"),
    post(API + "candidates", WRITING_TOKENS, statement="Tests run in CI.", kind="fact"),
    post(API + "sessions", WRITING_TOKENS, agent="codex", id="one", events=[]),
    post(API + "sessions/private", WRITING_TOKENS, agent="codex", id="one"),
    post(API + "handoffs", WRITING_TOKENS, 422, agent="codex", session="none"),
    get(API + "check", READING_TOKENS),
    post(API + "check", WRITING_TOKENS, notes=[], rule_files=[], branches=[], **CHECK),
    post(API + "check/branches", WRITING_TOKENS, patch_ids={}),
    post(API + "rule-files", WRITING_TOKENS, path="AGENTS.md", text="- Use pnpm."),
    post(API + "default-branch", {"lead's token"}, name="master"),
    get(API + "guards", READING_TOKENS),
    post(API + "sources/preview", WRITING_TOKENS, sizes={}),
    post(API + "sources", WRITING_TOKENS, kind="docs", sources=[SOURCE]),
    post(API + "sources/ended", WRITING_TOKENS, records=[]),
    post(API + "guards/firings", WRITING_TOKENS, agent="codex", firings=[]),
    post("/mcp", TOKENS, jsonrpc="2.0", id=1, method="tools/list"),
]

ROWS = (
    ACCOUNTS
    + INSTALLATION
    + TEAM
    + CARDS
    + NOTES
    + ORGANISATION
    + MEMORY
    + GROOMING
    + REPOSITORY
    + HTTP
)

TOOLS = {
    "memory_context": (READING_TOKENS, {"task": "buttons"}),
    "memory_search": (READING_TOKENS, {"query": "dentist", "sessions": True, "history": True}),
    "memory_fetch": (READING_TOKENS, {"ids": ["{note}"]}),
    "memory_propose": (WRITING_TOKENS, {"statement": "Tests run in CI.", "kind": "fact"}),
    "memory_update": (WRITING_TOKENS, {"id": "{note}", "statement": "Square.", "reason": "New"}),
    "memory_retire": (WRITING_TOKENS, {"id": "{note}", "reason": "Gone"}),
    "memory_handoff": (WRITING_TOKENS, {"objective": "Add a basket."}),
    "memory_feedback": (WRITING_TOKENS, {"id": "{note}", "verdict": "helped"}),
}
