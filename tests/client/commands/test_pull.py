import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memory_app.client import block
from memory_app.client.main import main
from memory_app.transcripts.served import BLOCK_BEGIN, BLOCK_END
from tests.client.fake_server import MEMORY, NOTE, TOKEN

BLOCK = f"{BLOCK_BEGIN}\n{MEMORY}{BLOCK_END}\n"


def test_pull_works_in_ci_from_two_variables(server, shop, home, monkeypatch, capsys):
    monkeypatch.setenv("MEMORY_URL", server.url)
    monkeypatch.setenv("MEMORY_TOKEN", TOKEN)
    assert main(["pull"]) == 0
    assert capsys.readouterr().out == MEMORY
    assert list(home.iterdir()) == []


def test_check_fails_until_the_block_is_written_and_again_when_it_is_stale(connected, shop, server):
    assert main(["pull", "--check"]) == 1
    assert main(["pull", "--write"]) == 0
    assert main(["pull", "--check"]) == 0
    server.moments["start"] = {"text": "# Team memory: shop\n"}
    assert main(["pull", "--check"]) == 1
    assert (shop / "AGENTS.md").read_text() == BLOCK
    assert server.requests[0].query == {"format": ["json"], "audience": ["repository"]}


def test_other_bytes_line_ends_links_and_permissions_are_untouched(connected, shop):
    head, tail = b"\xef\xbb\xbf# Caf\xe9\r\n\n", b"\n\r\nno newline  "
    real = shop / "AGENTS.md"
    real.write_bytes(head + f"{BLOCK_BEGIN}\r\nold\r\n{BLOCK_END}\r\n".encode() + tail)
    real.chmod(0o664)
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    assert main(["pull", "--write", "CLAUDE.md"]) == 0
    assert real.read_bytes() == head + BLOCK.replace("\n", "\r\n").encode() + tail
    assert (shop / "CLAUDE.md").is_symlink()
    assert real.stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize(
    ("name", "first_line"), [("CLAUDE.md", "@AGENTS.md"), (".claude/CLAUDE.md", "@../AGENTS.md")]
)
def test_a_new_claude_file_imports_the_agents_file(connected, shop, name, first_line):
    (shop / "AGENTS.md").write_text("Be brief.\n")
    main(["pull", "--write", name])
    assert (shop / name).read_text() == f"{first_line}\n\n{BLOCK}"


def test_markers_shown_in_a_code_fence_are_not_the_block(connected, shop):
    example = f"```\n{BLOCK_BEGIN}\nexample\n{BLOCK_END}\n```\n"
    (shop / "GEMINI.md").write_text(example)
    for _ in range(2):
        main(["pull", "--write"])
    assert (shop / "GEMINI.md").read_text() == f"{example}\n{BLOCK}"


@pytest.mark.parametrize(
    "data", [f"{BLOCK_BEGIN}\nmine\n".encode(), (BLOCK * 2).encode(), "mine".encode("utf-16")]
)
def test_a_file_that_cannot_be_updated_safely_is_left_alone(connected, shop, capsys, data):
    (shop / "AGENTS.md").write_bytes(data)
    assert main(["pull", "--write"]) == 1
    assert (shop / "AGENTS.md").read_bytes() == data
    assert "left alone" in capsys.readouterr().err


def test_a_link_out_of_the_repository_is_not_written_unasked(connected, shop, home):
    (home / ".profile").write_text("mine")
    (shop / "AGENTS.md").symlink_to(home / ".profile")
    assert main(["pull", "--write"]) == 1
    assert (home / ".profile").read_text() == "mine"


def test_code_and_addresses_in_notes_are_kept_as_written(tmp_path):
    line = f"{NOTE} Ask ops@example.com about `npm i @acme/ui`."
    assert line.encode() in block.updated(tmp_path / "new.md", line)


def test_note_text_can_neither_close_the_block_nor_import_a_file(tmp_path):
    pieces = st.sampled_from(["`", "``", "\\", " ", "@secret.md", "*", "x ", BLOCK_END, "\n- "])

    @settings(derandomize=True, max_examples=400, deadline=None, database=None)
    @given(st.lists(pieces, max_size=10))
    def check(parts):
        text = block.updated(tmp_path / "new.md", "- " + "".join(parts)).decode()
        assert text.count(BLOCK_END) == 1
        spans = [span for token in MarkdownIt().parse(text) for span in token.children or []]
        assert not any("@" in span.content for span in spans if span.type == "text")

    check()
