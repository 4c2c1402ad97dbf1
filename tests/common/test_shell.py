import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.common.shell import simple_commands

INSTALL = ["npm", "install"]


@pytest.mark.parametrize(
    "line",
    [
        "npm install",
        "cd web && npm install",
        "test -d x||npm install",
        "ls; npm install &",
        "yes | npm install 2>&1 | tail -5",
        "ls\nnpm install\n",
        "npm \\\n  install",
        "(cd web; npm install)",
        "{ npm install; }",
        "if true; then npm install; fi",
        "for d in a b; do npm install; done",
        "case x in x) npm install;; esac",
        "CI=1 NAME='a b' npm install",
        "sudo -u web env -i CI=1 timeout -k 1 60 nice npm install",
        "sudo --user bob npm install",
        "sudo --user=bob -Eg staff -uroot -- npm install",
        "timeout --signal KILL 60 npm install",
        "env --unset CI nice --adjustment 5 xargs --max-args 1 npm install",
        "bash -lc 'cd web && npm install'",
        "bash -c -e 'npm install'",
        "bash +x -c 'npm install'",
        "bash <<EOF\nnpm install\nEOF",
        "sudo bash -euo pipefail <<-'EOF' | tail\n\tnpm install\n\tEOF",
        "sh -s web <<EOF\nnpm install\nEOF",
        "bash <<< 'npm install'",
        "echo $((1<<2))\nnpm install",
        'echo "$(( (1 << 2) + $(nproc) ))"\nnpm install',
        "((size <<= 1))\nnpm install",
        "echo $(( $(npm install) + 1 ))",
        'eval "npm install"',
        'echo "done: $(npm install)"',
        "echo `npm install`",
        "diff <(npm install) expected",
        "'npm' \"install\" > 'out file' < /dev/null",
        "npm install # and then it's built",
        "cat <<'END'\nit's text\nEND\nnpm install",
        'git commit -m "$(cat <<END\nIt\'s (half) done\nEND\n)" && npm install',
    ],
)
def test_a_command_is_found_wherever_the_shell_would_run_it(line):
    assert INSTALL in simple_commands(line)


@pytest.mark.parametrize(
    "line",
    [
        "grep 'npm install' README.md",
        'echo "first; npm install"',
        "echo '$(npm install)'",
        'echo "\\`npm install\\`"',
        "echo a\\; npm install",
        "echo $'it\\'s; npm install'",
        "echo ${NAME:-a; npm install}",
        "# npm install",
        "ls # then; npm install",
        "cat > setup.sh <<END\nnpm install\nEND",
        "cat <<-A <<B\n\tnpm install\n\tA\nnpm install\nB",
        "git commit -m \"$(cat <<'END'\nDrop it :)\n\nnpm install\nEND\n)\"",
        "cat <<< 'npm install'",
        "command -v npm install",
        "python -c 'npm install'",
        "bash setup.sh 'npm install'",
        "names=(npm install)",
        "bash setup.sh <<EOF\nnpm install\nEOF",
        "bash setup.sh -c 'npm install'",
        "bash -c cat <<EOF\nnpm install\nEOF",
        "bash -n <<EOF\nnpm install\nEOF",
        "bash <<A\ncat <<B\nnpm install\nB\nA",
        "bash; cat <<EOF\nnpm install\nEOF",
        "ssh host bash <<EOF\nnpm install\nEOF",
        "echo $((1<<2)); cat <<EOF\nnpm install\nEOF",
        "sudo --list npm install",
    ],
)
def test_text_that_is_not_run_is_no_command(line):
    assert INSTALL not in simple_commands(line)


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("make", ""),
        ("cd web && cd -P ../api; make", "api"),
        ("if cd /tmp; then make; fi", "/tmp"),
        ("pushd web >/dev/null && bash -c 'cd src; make'", "web/src"),
        ("cd web && bash <<EOF\nmake\nEOF", "web"),
        ("(cd /tmp; ls); echo $(cd /tmp); bash -c 'cd /tmp'; make", ""),
        ("env --chdir=web sudo -D src make", "web/src"),
        ("git -C /tmp status; make", ""),
        ("cd ~/shop && make", "/home/ann/shop"),
        ('cd "$(mktemp -d)" && cd web && make', None),
        ("cd $OTHER; cd /srv; make", "/srv"),
        ("cd /tmp; cd -; make", None),
        ("pushd /tmp; popd; make", None),
    ],
)
def test_a_command_knows_where_it_runs(line, folder, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    folders = [command.folder for command in simple_commands(line) if command == ["make"]]
    assert folders == [folder]


@pytest.mark.parametrize("piece", ["$(", '"`', "eval ", "sudo ", "<<a ", "${", "$'\\", "bash -c "])
def test_endless_nesting_ends(piece):
    assert len(simple_commands(piece * 20_000)) < 100


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text(), max_size=4))
def test_quoted_arguments_come_back_as_they_were(arguments):
    words = ["echo", *arguments]
    assert simple_commands(shlex.join(words)) == [words]
