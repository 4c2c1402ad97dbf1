import json
import os
import subprocess
import time

import pytest

from memory_app.client.install.agent_settings import client_command
from memory_app.client.main import main
from memory_app.client.sessions.uploads import upload_waiting
from tests.client.laptop import git, hook

LINE = "- [n-aaaaaaaa] Use pnpm, not npm."
GUARD = {"commands": ["npm install*"], "paths": ["src/generated/**"], "text": ["console.log("]}
PATCH = "*** Begin Patch\n*** Update File: src/cart.ts\n@@\n-a()\n+console.log(1)\n*** End Patch"


@pytest.fixture
def publish(connected, server):
    def publish(guard=GUARD, **fields):
        note = {"id": "n-aaaaaaaa", "revision": 1, "line": LINE, "guard": guard, "paths": ["src"]}
        notes = [{**note, "branch": "", "expires": None, **fields}] if guard else []
        stamp = str(time.time_ns()) if notes else ""
        server.answers["guards"] = {"stamp": stamp, "notes": notes}
        for moment in ("start", "prompt"):
            server.moments[moment] = {"guards": stamp}

    publish()
    hook("start")
    return publish


def run(command, **payload):
    return hook("guard", tool_name="Bash", tool_input={"command": command}, **payload)


def test_a_call_is_refused_once_with_the_note_and_with_no_request(publish, server):
    server.requests.clear()
    assert run("pnpm install && grep 'npm install' README.md") is None
    answer = run("cd web && npm install")["hookSpecificOutput"]
    assert (answer["hookEventName"], answer["permissionDecision"]) == ("PreToolUse", "deny")
    assert LINE in answer["permissionDecisionReason"]
    assert run("cd web && npm install") is None
    assert run("npm install left-pad")
    assert run("cd web && npm install", session_id="s2")
    assert server.requests == []


def test_a_strict_guard_never_gives_way(publish):
    publish(GUARD | {"strict": True})
    hook("prompt", prompt="Go on.")
    assert all(run("npm install") for _ in range(2))


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "key"),
    [
        ("claude-code", "Write", {"file_path": "src/generated/a.ts", "content": ""}, "hookSpec"),
        ("codex", "apply_patch", {"command": PATCH}, "hookSpecificOutput"),
        ("gemini", "replace", {"file_path": "src/a.ts", "new_string": "console.log("}, "decision"),
        ("copilot", "bash", '{"command": "npm install"}', "permissionDecision"),
        ("cursor", "Shell", {"command": "npm install"}, "permission"),
    ],
)
def test_each_agent_is_refused_in_its_own_form(publish, agent, tool, arguments, key):
    answer = hook("guard", agent, tool_name=tool, tool_input=arguments)
    assert next(iter(answer)).startswith(key)
    assert '"deny"' in json.dumps(answer)


def test_reading_and_rewriting_what_is_there_are_not_refused(publish, shop):
    (shop / "src").mkdir()
    (shop / "src/a.ts").write_text("console.log(1)\n")
    view = {"command": "view", "path": "src/generated/a.ts"}
    assert hook("guard", "copilot", toolName="str_replace_editor", toolArgs=view) is None
    rewrite = {"file_path": "src/a.ts", "content": "console.log(2)\n"}
    assert hook("guard", tool_name="Write", tool_input=rewrite) is None
    elsewhere = {"file_path": "../src/generated/a.ts", "content": ""}
    assert hook("guard", tool_name="Write", tool_input=elsewhere) is None


def test_a_patch_through_the_shell_is_placed_by_its_cd(publish):
    def patch(name, command="apply_patch"):
        return f"{command} <<'EOF'\n*** Begin Patch\n*** Update File: {name}\n*** End Patch\nEOF\n"

    publish({"paths": ["web/src/generated/**"], "strict": True})
    hook("prompt", prompt="Go on.")
    assert run("cd web && " + patch("src/generated/client.ts"))
    assert run(patch("README.md") + "cd web\n" + patch("src/generated/client.ts"))
    assert run(patch("web/src/generated/a.ts", "cat").replace("\n", " | apply_patch\n", 1))
    assert run("cd docs && " + patch("web/src/generated/client.ts")) is None
    assert run(patch("web/src/generated/client.ts", "cat > apply_patch.md")) is None


def test_a_command_answers_to_the_repository_that_it_runs_in(publish, shop):
    publish({"commands": ["npm install*", "git push*"], "strict": True})
    hook("prompt", prompt="Go on.")
    git(shop, "init", "../other")
    assert run(f"cd {shop.parent}/other && npm install") is None
    assert run("cd .. && npm install") is None
    assert run('cd "$(mktemp -d)" && npm install') is None
    assert run("git -C ../other push") is None
    assert run("git -C web push")
    assert run("(cd ../other && ls) && npm install")
    assert run(f"cd ../other && ls && cd {shop}/web && npm install")


def test_a_new_worktree_has_the_guards_too(publish, shop):
    git(shop, "commit", "--allow-empty", "-m", "Begin")
    git(shop, "worktree", "add", "../side")
    assert run("npm install", cwd=shop.parent / "side")


@pytest.mark.parametrize("change", [{"guard": None}, {"expires": 1.0}, {"branch": "other"}])
def test_the_next_prompt_learns_of_a_change(publish, change):
    publish(**change)
    hook("prompt", prompt="Go on.")
    assert run("npm install") is None


def test_a_private_session_keeps_its_guards_current_and_reports_nothing(publish, server):
    publish({"commands": ["yarn*"]})
    server.requests.clear()
    hook("prompt", prompt="<private-session> Go on.")
    assert run("yarn")
    assert [(r.route, list(r.query)) for r in server.requests] == [("guards", ["unless"])]
    upload_waiting()
    assert not server.asked("guards/firings")


def test_firings_are_reported_once_and_without_the_call(publish, server):
    run("npm install internal-thing")
    run("npm install internal-thing")
    for _ in range(2):
        hook("prompt")
        assert upload_waiting() == []
    (report,) = server.asked("guards/firings")
    (firing,) = report.body["firings"]
    assert (firing["pattern"], firing["overridden"]) == ("npm install*", True)
    assert "internal-thing" not in json.dumps(report.body)


def test_a_fault_an_old_copy_or_a_disconnect_lets_the_call_through(publish, home):
    done = subprocess.run(client_command("hook", "codex", "guard"), input=b"[", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    (home / ".team-memory/firings").write_text("in the way")
    assert run("npm install") is None
    (home / ".team-memory/firings").unlink()
    (copy,) = (home / ".team-memory/guards").iterdir()
    os.utime(copy, (0, 0))
    assert run("npm install") is None
    main(["disconnect"])
    assert not copy.exists()


def edit(name, old="a", new="b", tool="Edit", **payload):
    change = {"file_path": str(name), "old_string": old, "new_string": new}
    return hook("guard", tool_name=tool, tool_input=change, **payload)


def test_only_the_agent_that_read_a_refusal_overrides_it(publish):
    assert edit("src/generated/a.ts", new="first")
    assert edit("src/generated/a.ts", new="sent beside the first")
    assert edit("src/generated/a.ts", new="first", agent_id="a1")
    assert edit("src/generated/a.ts", new="first") is None
    assert edit("src/generated/a.ts", new="the next step") is None
    assert run("cd web && npm install")
    assert run("cd docs && npm install")
    reworded = {"command": "cd web && npm install", "description": "As the user asked"}
    assert hook("guard", tool_name="Bash", tool_input=reworded) is None


def test_text_is_counted_over_all_that_a_call_does_to_a_file(publish, shop):
    def refused(tool, **arguments):
        return bool(hook("guard", tool_name=tool, tool_input=arguments))

    def patch(*lines):
        return refused("apply_patch", command="\n".join(["*** Begin Patch", *lines]))

    log = "console.log(1)"
    (shop / "src").mkdir()
    (shop / "src/a.ts").write_text(f"{log}\nconsole.warn(2)\nend()\n")
    moved = [{"old_string": log, "new_string": ""}, {"old_string": "end()", "new_string": log}]
    assert not refused("MultiEdit", file_path="src/a.ts", edits=moved)
    assert refused("MultiEdit", file_path="src/a.ts", edits=moved[1:])
    assert edit("src/a.ts", "warn(2)", "log(2)")
    assert not patch("*** Delete File: src/a.ts", "*** Add File: src/a.ts", f"+{log}")
    assert not patch("*** Add File: src/a.ts", f"+{log}")
    assert patch("*** Delete File: src/a.ts", "*** Add File: src/a.ts", f"+{log}", f"+{log}")
    assert not refused("Write", file_path="src/AGENTS.md", content="Never add `console.log(`.")

    cells = [{"id": "c1", "source": ["a\n", log]}, {"source": log}, {"id": "c3", "source": []}]
    (shop / "src/a.ipynb").write_text(json.dumps({"cells": cells}))
    notebook = {"notebook_path": "src/a.ipynb", "new_source": log}
    assert not refused("NotebookEdit", **notebook, cell_id="c1")
    assert not refused("NotebookEdit", **notebook, cell_id="cell-1")
    assert not refused("NotebookEdit", **notebook, cell_id="c4", edit_mode="delete")
    assert refused("NotebookEdit", **notebook, cell_id="c1", edit_mode="insert")
    assert refused("NotebookEdit", **notebook, cell_id="c3")


def test_a_shell_tool_may_name_its_own_folder(publish, shop):
    def run_in(folder, **payload):
        arguments = {"command": "npm install", "dir_path": folder}
        return hook(
            "guard", "gemini", tool_name="run_shell_command", tool_input=arguments, **payload
        )

    assert run_in(str(shop.parent)) is None
    assert run_in("web")


def test_a_path_guard_covers_links_and_submodules_but_no_nested_worktree(publish, shop):
    publish({"paths": ["vendor/**", "gen/**", ".claude/**"], "text": ["TODO"]}, paths=[])
    hook("prompt", prompt="Go on.")
    git(shop, "commit", "--allow-empty", "-m", "Begin")
    git(shop, "worktree", "add", ".claude/worktrees/side")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", str(shop), "vendor/lib")
    for name in ("gen", "elsewhere"):
        (shop / name).symlink_to(shop.parent)
    assert edit("vendor/lib/a.c")
    assert edit("gen/a.ts")
    assert edit("elsewhere/a.ts", new="TODO") is None
    assert edit(".claude/worktrees/side/a.ts") is None
    assert edit(".claude/worktrees/side/gen/b.ts")
