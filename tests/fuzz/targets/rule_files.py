"""Any text is refused by name, or gives statements that fit, under the heading that they had."""

from memory_app.common.globs import clean_glob
from memory_app.rule_files.reading import LONGEST_STATEMENT, parse_rules

SEEDS = [
    b"# Shop\n\n## Never\n\n- Use `any`\n  - even here\n\n1. Branch\n2. Tag\n",
    b"---\npaths:\n  - 'src/*.[ch]'\n  - '!a/{b,c}'\n---\n<shun if=\"x\">\n  Use a.\n</shun>\n",
    b"---\ndescription: SQL\nglobs: *.md, app/\\[id\\]/**\nalwaysApply: false\n---\n> Tune it\n",
    b"---\nname: db\ntype: feedback\n---\nUse a database\n\n**Why:** [mocks](a.md) hid a bug.\n",
    b"Build:\n```sh\n# All\nmake \\\n all\n```\n\n| Old | New |\n|-|-|\n| a | b |\n<!-- x -->",
    b"<details>\n<summary>Old</summary>\n\n**Do not**\n\n- a\n</details>\n",
]
WORDS = ["<a>\n", "</a>\n", "```\n", "\n## ", "\n- ", "---\n", "**", "applyTo: ", "<!--", "\n    "]


def check(data):
    text = data.decode(errors="replace")
    for path in ("web/.claude/rules/a.md", "a.mdc"):
        try:
            rules = parse_rules(path, text)
        except ValueError as error:
            if not str(error).startswith(path):
                raise
            continue
        for rule in rules:
            assert 0 < len(rule.statement) <= LONGEST_STATEMENT
            assert "\n" not in rule.statement
            assert 1 <= rule.line <= len(text.replace("\r", "\n").split("\n"))
            assert all(clean_glob(glob) == glob for glob in rule.paths)
