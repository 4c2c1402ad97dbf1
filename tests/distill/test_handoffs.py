import pytest

from memory_app.distill.addresses import without_internal_addresses
from memory_app.distill.handoffs import draft_handoff
from memory_app.text.strings import estimate_tokens
from memory_app.transcripts.events import Event

TASK = "Add CSV export to the orders page."


def human(text):
    return Event(f"h-{len(text)}", "human", text)


def agent(text):
    return Event("a", "assistant", text)


def edit(*paths):
    return Event("t", "tool", "", tool="Edit", ok=True, paths=paths)


def run(command, output="", ok=True):
    return Event("t", "tool", output, tool="Bash", command=command, ok=ok)


def handoff(*rest, **options):
    return draft_handoff([human(TASK), edit("orders/export.py"), *rest], "export", **options)


def test_a_handoff_says_what_the_next_agent_needs():
    drafted = handoff(
        human("it's for https://github.com/acme/shop/issues/12?token=abc by the way"),
        run("ruff check ."),
        edit("orders/views.py"),
        run("cd shop && pytest orders 2>&1 | tail", "2 failed, 40 passed in 1s"),
        agent("Done:\n- the view\n\n**Remaining:**\n1. Stream big files\n2. Optionally, zip them"),
    )
    assert (drafted.objective, drafted.quote, drafted.branch) == (TASK, TASK, "export")
    assert drafted.link == "https://github.com/acme/shop/issues/12"
    assert drafted.parts == {
        "files": ["orders/views.py", "orders/export.py"],
        "open_items": ["Stream big files"],
        "verified": [
            "`pytest orders` failed (2 failed, 40 passed)",
            "`ruff check .` passed (before the last edit)",
        ],
        "pick_up": ["Make `pytest orders` pass"],
    }


@pytest.mark.parametrize(
    "ending",
    [
        [],
        [Event("t", "tool", "", signal="interrupted")],
        [agent("Done."), human("now the invoices page as well please")],
        [run("npm test", ok=False), agent("I changed the export.")],
        [agent("- [x] export\n- [ ] tests")],
        [agent("The export works. The date test still fails.")],
        [agent("The view is in. Next: wire up the button.")],
        [agent("That compiles. Now let me add the button.")],
        [agent("You've hit your session limit · resets 3pm")],
        [human("let's continue tomorrow"), agent("Fine.")],
    ],
)
def test_unfinished_work_gets_a_handoff(ending):
    assert handoff(*ending).objective == TASK


@pytest.mark.parametrize(
    "ending",
    [
        [agent("The export is done. Let me know if you want more.")],
        [run("pytest -x", ok=False), edit("a.py"), run("pytest", "3 passed"), agent("Done.")],
        [agent("Done."), human("Perfect, thanks!")],
        [agent("Done.\n\nNext steps:\n- If you want, add a zip option")],
        [agent("Remaining:\n- tests"), human("go on"), edit("test_a.py"), agent("All done.")],
        [run("git commit -am 'Export'")],
    ],
)
def test_finished_work_gets_one_only_on_request(ending):
    assert handoff(*ending) is None
    assert handoff(*ending, force=True).objective == TASK


def test_a_question_is_not_work_to_hand_over():
    assert draft_handoff([human("How does export work?"), run("cat export.py")], "") is None


def test_a_session_with_no_request_has_no_handoff_even_on_request():
    assert draft_handoff([], "", force=True) is None
    assert draft_handoff([agent("Hello")], "", force=True) is None


def test_the_objective_is_the_task_after_the_last_commit():
    task = "Now fix the rounding on invoices."
    drafted = handoff(run("git commit -am 'Export'"), human(task), edit("invoices.py"), run("ls"))
    assert (drafted.objective, drafted.files) == (task, ("invoices.py",))


@pytest.mark.parametrize(
    ("event", "verified"),
    [
        (run("go test -run 'A|B' ./..."), ("`go test -run 'A|B' ./...` passed",)),
        (run("make lint | tail -3"), ("`make lint` ran, result unclear",)),
        (run("grep pytest setup.cfg"), ()),
        (run("git commit -m 'Tidy; pytest passes'"), ()),
        (run("npm install test"), ()),
    ],
)
def test_only_a_result_that_was_seen_is_called_verified(event, verified):
    assert handoff(event, force=True).verified == verified


def test_nothing_secret_or_internal_is_handed_over():
    key = "ghp_" + "aB3dE5fG7h" * 3 + "aB3dE5"
    events = [
        human("Fix the sync from db1.corp.internal, see https://git.corp.lan/a/b/issues/4"),
        edit("sync.py"),
        run(f"GH={key} pytest /home/kim/shop --host 10.2.3.4", ok=False),
        agent("TODO: open http://grafana:3000/d/sync"),
    ]
    drafted = draft_handoff(events, "")
    assert drafted.quote in events[0].text
    for hidden in ("corp", "aB3dE5", "10.2.3.4", "grafana", "kim"):
        assert hidden not in repr(drafted)


@pytest.mark.parametrize("word", ["lengthy ", "長い説明"])
def test_a_big_session_still_fits_the_memory_file(word):
    files = [f"src/some/deep/folder/module_{n}.py" for n in range(60)]
    items = "".join(f"\n- {n} {word * 40}" for n in range(20))
    drafted = draft_handoff([human(word * 900), edit(*files), agent(f"Remaining:{items}")], "")
    served = [drafted.objective, *(item for part in drafted.parts.values() for item in part)]
    assert estimate_tokens("; ".join(served)) <= 250
    assert len(drafted.files) + drafted.more_files == 60
    assert drafted.parts["open_items"][-1].endswith("more")


@pytest.mark.parametrize(
    "address",
    [
        "192.168.1.20:8080",
        "172.20.0.3",
        "fd12:3456::1",
        "http://[::1]:8000/x",
        "localhost:3000",
        "postgres://app@db:5432/shop",
        "https://jenkins.corp.example.com/job/1",
        "api.default.svc.cluster.local",
        "deploy@build-3.internal",
    ],
)
def test_an_internal_address_is_replaced(address):
    assert without_internal_addresses(f"Try {address}.") == "Try [internal address]."


def test_a_login_names_no_machine():
    assert without_internal_addresses("ssh -p 22 me@bastion") == "ssh -p 22 [internal address]"


@pytest.mark.parametrize(
    "text",
    [
        "https://github.com/acme/shop/pull/3",
        "Edit .env.local, settings.local.json and internal/api/server.go:120",
        "Upgrade to 10.2.3, and use threading.local or std::vector at 10:30",
    ],
)
def test_other_text_is_left_alone(text):
    assert without_internal_addresses(text) == text
