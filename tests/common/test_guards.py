import pytest

from memory_app.common.guards import Edit, ToolCall


@pytest.mark.parametrize(
    ("pattern", "line", "fires"),
    [
        ("npm install*", "cd web && npm install left-pad", True),
        ("npm install*", "/usr/bin/npm  install", True),
        ("npm install*", "pnpm install", False),
        ("npm install*", "grep 'npm install' docs", False),
        ("npm *", "npm", True),
        ("npm *", "npmrc", False),
        ("sudo *", "sudo make", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push*--force*", "git push origin main; ls --force", False),
        ("git commit*--no-verify*", "git commit -m 'Tidy up' --no-verify", True),
        ("git commit*--no-verify*", "git commit -m 'Ban the `--no-verify` flag'", False),
        ("git commit*--no-verify*", 'git commit -m "--no-verify is banned"', False),
        ("git commit*--no-verify*", "git commit -m '`--no-verify` is banned'", False),
        ("git commit*--no-verify*", 'git commit --message="--no-verify is banned"', False),
        ("git commit*--no-verify*", 'git commit -m"--no-verify is banned"', False),
        ("git commit*--no-verify*", 'git commit "--no-verify"', True),
        ("git commit*--author*", 'git commit --author="Ann Lee"', True),
        ("git commit -m*", 'git commit -m"Tidy up"', True),
        ("git push*--force*", "git -C web push --force", True),
        ("git push*--force*", "git -c k=v --no-pager --git-dir .git push --force", True),
        ("git push*", "git -C push status", False),
        ("git push*", "git --help push", False),
        ("git -c core.hooksPath*", "git -c core.hooksPath=none commit", True),
        ("make *", "echo $((make + 1))", False),
        ("psql*DROP TABLE my-t*", "psql -c 'DROP TABLE my-table'", True),
        ("pip install .[dev]", "pip install '.[dev]'", True),
        ("python? *", "python3 app.py", True),
    ],
)
def test_commands(pattern, line, fires):
    assert bool(ToolCall(line).breaches({"commands": [pattern]}, [])) is fires


@pytest.mark.parametrize(
    ("edit", "fired"),
    [
        (Edit("src/generated/api.ts"), ["paths"]),
        (Edit("src/cart.ts", "a", "console.log(a)"), ["text"]),
        (Edit("src/cart.ts", "console.log(a)", "console.log(b)"), []),
        (Edit("src/cart.ts", "console.log(a)", ""), []),
        (Edit("scripts/seed.ts", "", "console.log(a)"), []),
    ],
)
def test_paths_and_newly_added_text_within_the_scope(edit, fired):
    guard = {"paths": ["src/generated/**"], "text": ["console.log("]}
    assert [breach.kind for breach in ToolCall(edits=[edit]).breaches(guard, ["src/**"])] == fired
