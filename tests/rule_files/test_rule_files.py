import pytest

from memory_app.common.rule_paths import is_rule_file
from memory_app.rule_files.reading import (
    LONGEST_STATEMENT,
    MOST_CHARACTERS,
    MOST_LINES,
    RuleFileLine,
    parse_rules,
)
from memory_app.transcripts.served import BLOCK_BEGIN, BLOCK_END

FILE = """\
# Shop

## Style

- Use tabs in `*.go`
  files.
<!-- reviewed in May -->
- **Never** import from __generated__ or src/**/old/**

Money is stored as integer cents in every table of the shop's database.
"""


def statements(text):
    return [rule.statement for rule in parse_rules("AGENTS.md", text, "shop")]


def test_each_rule_keeps_its_heading_file_and_line():
    money = "Money is stored as integer cents in every table of the shop's database."
    chain = "Shop > Style"
    assert parse_rules("AGENTS.md", FILE, "shop") == [
        RuleFileLine("Style: Use tabs in `*.go` files.", chain, (), "AGENTS.md", 5),
        RuleFileLine(
            "Style: Never import from __generated__ or src/**/old/**", chain, (), "AGENTS.md", 8
        ),
        RuleFileLine(f"Style: {money}", chain, (), "AGENTS.md", 10),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("\n- ", "\n• "),
        lambda text: text.replace("- ", "-\u00a0").replace("# ", "#\u00a0"),
        str.rstrip,
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    text = "---\nglobs: src/**\n---\n" + FILE
    assert parse_rules("a.mdc", saved(text)) == parse_rules("a.mdc", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Forbidden\n- `git reset --hard`", ["Forbidden: `git reset --hard`"]),
        ("## Never\n### Git\n- Use `git stash`", ["Never > Git: Use `git stash`"]),
        ("# Habits we gave up\n- Use `any`", ["Habits we gave up: Use `any`"]),
        ("## Nie\n- Mocks\n## Rules\n- Use tabs", ["Nie: Mocks", "Use tabs"]),
        ("## ❌\n- Use `any`", ["❌: Use `any`"]),
        ("<shun>\n- Use a\n</shun>\n- Use b", ["shun: Use a", "Use b"]),
        ("<shun>\nSkip:\n- a\n</shun>\n- Use b", ["shun: Skip: a", "Use b"]),
        ("Skip:\n<rules>\n- a\n</rules>", ["Skip: a"]),
        ("<shun>Use a.\n\nUse b.</shun>\n\nUse c.", ["shun: Use a.", "shun: Use b.", "Use c."]),
        (
            '## Web\n<rule if="n > 2">\n    <do_not>\n        Use a\n    </do_not>\n</rule>\nUse b',
            ['Web > rule (if="n > 2") > do not: Use a', "Web: Use b"],
        ),
        ("## Old\n<x>\n## New\n- Use a\n</x>\n- Use b", ["x > New: Use a", "Old: Use b"]),
        ("<details>\n<summary>Old</summary>\n\n- a\n</details>\n- b", ["Old: a", "b"]),
        ("- Use a\n  <bad>\n  b\n  </bad>", ["Use a <bad> b </bad>"]),
        ("Write:\n```jsx\n<Box>\n</Box>\n```", ["Write: `<Box>` `</Box>`"]),
        ("## Before a release\n- Run the smoke tests", ["Before a release: Run the smoke tests"]),
        ("## Redis\n- It listens on port 6380", ["Redis: It listens on port 6380"]),
        ("## Never commit secrets\n", ["Never commit secrets"]),
        (
            "**Do not**\n\n- edit the files in `gen/` by hand\n- rename a published event",
            ["Do not: edit the files in `gen/` by hand", "Do not: rename a published event"],
        ),
        (
            "Never do any of the following.\n\n- edit the files in `gen/` by hand",
            ["Never do any of the following. edit the files in `gen/` by hand"],
        ),
        ("- Avoid:\n  - `eval`\n  - `exec`", ["Avoid: `eval`; `exec`"]),
        ("- Never sleep\n- Exception: clock tests", ["Never sleep. Exception: clock tests"]),
        ("## Hotfix\n1. Branch.\n2. Tag.", ["Hotfix: (1) Branch; (2) Tag"]),
        ("## Rules\n1. Use tabs\n2. Use pnpm", ["Use tabs", "Use pnpm"]),
        ("Build with:\n```sh\nmake all\n```", ["Build with: `make all`"]),
        (
            "```sh\n# Build it\nmake \\\n  all\n\nmake x  # Check it\n```",
            ["Build it: `make all`", "Check it: `make x`"],
        ),
        ("| Old | New |\n|-|-|\n| `a` | `b` |", ["Old: `a`; New: `b`"]),
        ("<rules>\n- Use `List<T>` or Map<K>\n</rules>", ["Use `List<T>` or Map<K>"]),
        ("- Keep `<!-- toc -->` in place", ["Keep `<!-- toc -->` in place"]),
        ("- Follow [the guide](docs/style.md)", ["Follow the guide (docs/style.md)"]),
        ("@AGENTS.md\n", []),
        ("", []),
    ],
)
def test_a_statement_keeps_what_its_meaning_needs(text, expected):
    assert statements(text) == expected


def test_a_long_item_passes_its_ban_on_to_its_parts():
    parts = "".join(f"  - touch the {'very ' * 40}old table {n}\n" for n in range(5))
    found = statements(f"- Never do these\n{parts}")
    assert len(found) == 5
    assert all(statement.startswith("Never do these: touch") for statement in found)


@pytest.mark.parametrize("end", [BLOCK_END, ""])
def test_our_own_block_is_skipped_and_lines_still_count(end):
    block = f"{BLOCK_BEGIN}\n# Team memory: shop\n> Reviewed.\n- [n-7k2m9xq4] Use yarn.\n{end}"
    rules = parse_rules("AGENTS.md", f"{block}\n\n- Use tabs")
    assert [(rule.statement, rule.line) for rule in rules] == [("Use tabs", 7)]


@pytest.mark.parametrize(
    ("path", "front", "paths"),
    [
        ("a.mdc", "description:\nglobs: **/*.ts, src/*.{js,jsx}", ("**/*.ts", "src/*.{js,jsx}")),
        ("a.mdc", 'globs: ["a/**", "app/[id]/*"]\nalwaysApply: false', ("a/**", "app/[id]/*")),
        ("a.mdc", "globs: a/**\nalwaysApply: true", ()),
        (".claude/rules/a.md", "paths:\n  - 'a/**'  # api\n  - b/*.py", ("a/**", "b/*.py")),
        (".github/instructions/a.instructions.md", 'applyTo: "a/**,b/**"', ("a/**", "b/**")),
        (".github/instructions/a.instructions.md", "applyTo: '**'", ()),
        ("web/.cursor/rules/a.mdc", "globs: *.ts, lib/**", ("web/*.ts", "web/lib/**")),
        ("a.mdc", "globs: *.md", ("/*.md",)),
        (".claude/rules/a.md", "paths: '*.md'", ("*.md",)),
        (".claude/rules/a.md", "paths: src/*.[ch], v[1-3]/**", ("src/*.{c,h}", "v{1,2,3}/**")),
        (".claude/rules/a.md", r'paths: "app/\\[id\\]/**"', ("app/[id]/**",)),
        (".claude/rules/a.md", r"paths: app/\[id\]/[!_]*", ("app/[id]/?*",)),
        ("services\\api\\AGENTS.md.txt", "title: API", ("services/api/**",)),
        (".claude/CLAUDE.md", "title: All", ()),
        ("/home/dev/shop/CLAUDE.md", "title: All", ()),
    ],
)
def test_scope_comes_from_front_matter_and_folder(path, front, paths):
    [rule] = parse_rules(path, f"---\n{front}\n---\n- Use tabs")
    assert (rule.statement, rule.paths, rule.line) == ("Use tabs", paths, front.count("\n") + 4)


@pytest.mark.parametrize(
    ("path", "front", "statement"),
    [
        (
            "a.mdc",
            "description: SQL tuning\nalwaysApply: false",
            "Only for this (SQL tuning): Use tabs",
        ),
        ("a.mdc", "globs:\nalwaysApply: false", "Only when asked to follow a.mdc: Use tabs"),
    ],
)
def test_a_manual_rule_says_when_it_applies(path, front, statement):
    [rule] = parse_rules(path, f"---\n{front}\n---\n- Use tabs")
    assert (rule.statement, rule.is_manual) == (statement, True)


def test_every_piece_of_a_long_passage_keeps_its_heading():
    found = statements("## Gone\n" + "Keep the table small. " * 200)
    assert [statement[:6] for statement in found] == ["Gone: "] * 3


def test_a_brace_left_open_in_front_matter_stays_on_its_line():
    [rule] = parse_rules("a.mdc", "---\nglobs:\n  - '!a/{b\n  - '!c}'\n---\n- Use tabs")
    assert rule.statement == "Use tabs (except in `a/{b`, `c}`)"


def test_an_excluded_glob_is_kept_in_words():
    [rule] = parse_rules("a.mdc", "---\nglobs: src/**, !src/old/**\n---\n- Use tabs")
    assert (rule.statement, rule.paths) == ("Use tabs (except in `src/old/**`)", ("src/**",))


@pytest.mark.parametrize("kind", ["type: feedback", "metadata:\n  type: project"])
def test_an_auto_memory_file_is_one_rule(kind):
    body = "Use a real database\n\n**Why:** mocks hid a bug.\n\n**How to apply:** in every test."
    [rule] = parse_rules("memory/db.md", f"---\nname: real-db\n{kind}\n---\n{body}")
    assert (
        rule.statement == "Use a real database. Why: mocks hid a bug. How to apply: in every test."
    )
    assert (rule.heading, rule.paths) == ("real-db", ())


def test_an_overlong_paragraph_is_split_and_nothing_is_lost():
    paragraph = " ".join(f"Keep table {n} small." for n in range(300))
    found = statements(paragraph)
    assert max(map(len, found)) <= LONGEST_STATEMENT
    assert " ".join(found) == paragraph


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x" * (MOST_CHARACTERS + 1), "at most"),
        ("#\n" * (MOST_LINES + 1), "lines"),
        ("-\0 \0U\0s\0e\0", "UTF-8"),
        ("---\nglobs: ../other/**\n---\n- Use tabs", "leave the repository"),
    ],
    ids=["large", "long", "binary", "glob"],
)
def test_bad_input_names_the_file_and_the_cause(text, cause):
    with pytest.raises(ValueError, match=f"a.mdc.*{cause}"):
        parse_rules("a.mdc", text)


@pytest.mark.parametrize(
    "path",
    [
        "AGENTS.md",
        "api/AGENTS.override.md",
        "api\\CLAUDE.local.md",
        "GEMINI.md.txt",
        ".cursorrules",
        ".cursor/rules/web/style.mdc",
        ".claude/rules/api/errors.md",
        ".github/copilot-instructions.md",
        ".github/instructions/tests.instructions.md",
        "/home/dev/.claude/projects/shop/memory/MEMORY.md",
    ],
)
def test_rule_files_are_known_by_name(path):
    assert is_rule_file(path)


@pytest.mark.parametrize(
    "path", ["README.md", "MY_AGENTS.md", "AGENTS.md.bak", ".cursor/rules/a.md", "docs/memory/a.md"]
)
def test_other_files_are_not(path):
    assert not is_rule_file(path)
