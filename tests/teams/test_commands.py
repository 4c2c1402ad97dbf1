import io

import pytest
from django.core.management import CommandError, call_command

from memory_app.teams.models import Project, Token, User
from memory_app.teams.owners import Owners
from memory_app.teams.tokens import authenticate
from tests.teams.conftest import PASSWORD, path_in, sign_in, who

pytestmark = pytest.mark.django_db


def run(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def test_add_project_normalises_remotes_and_can_be_repeated():
    run("add_project", "web", "--remote", "git@Example.com:acme/web.git")
    run("add_project", "web", "--remote", "https://example.com/acme/web")
    assert [str(remote) for remote in Project.objects.get().remotes.all()] == [
        "example.com/acme/web"
    ]


def test_a_refused_remote_leaves_no_project():
    run("add_project", "web", "--remote", "example.com/acme/web")
    with pytest.raises(CommandError, match="already belongs to another project"):
        run("add_project", "copy", "--remote", "example.com/acme/web")
    assert Project.objects.count() == 1


def test_add_member_reads_the_password(project, client, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(PASSWORD + "\r\n"))
    assert "http" not in run("add_member", "shop", "ann", "--role", "lead", "--password-stdin")
    sign_in(client, "ann")
    assert project.memberships.get(role="lead").user_id == who(client)


def test_add_member_without_a_password_prints_a_link_that_works_once(project, client):
    link = path_in(run("add_member", "shop", "ann", "--role", "developer"))
    form = client.get(link).url
    client.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert who(client) == User.objects.get(username="ann").pk
    assert "no longer works" in client.get(link).text


def test_add_member_changes_a_role_but_keeps_the_last_lead(project, lead, developer):
    run("add_member", "shop", "Developer", "--role", "viewer")
    assert developer.memberships.get().role == "viewer"
    with pytest.raises(CommandError, match="last lead"):
        run("add_member", "shop", "lead", "--role", "viewer")


def test_add_token_prints_the_token_alone(developer):
    (secret,) = run("add_token", "developer").split()
    token = authenticate(secret)
    assert (token.user, token.project, token.expires_at) == (developer, None, None)
    assert secret not in str(Token.objects.values())


def test_add_token_makes_one_for_ci(project, developer, time_machine):
    secret = run("add_token", "developer", "--project=shop", "--scope=read", "--days=1").strip()
    token = authenticate(secret)
    assert (token.project, token.scope) == (project, "read")
    time_machine.move_to(token.expires_at)
    assert authenticate(secret) is None


def test_import_owners_reports_unknown_handles(project, developer, tmp_path, capsys):
    file = tmp_path / "CODEOWNERS"
    file.write_text("/web/ @Developer @acme/design\r\n", encoding="utf-8-sig")
    assert run("import_owners", "shop", str(file)) == "/web/: developer\n"
    assert "@acme/design" in capsys.readouterr().err
    assert Owners(project).of(["web/**"]) == {developer.pk}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add_project", "my shop"], "letters, numbers"),
        (["add_project", "SHOP"], "already a project"),
        (["add_project", "x" * 51], "at most 50"),
        (["add_project", "web", "--remote", "nonsense"], "not a git remote"),
        (["add_member", "nowhere", "ann", "--role", "lead"], "no project 'nowhere'"),
        (["add_member", "shop", "a n\0", "--role", "lead"], "valid username"),
        (["add_member", "shop", "ann", "--role", "lead", "--password-stdin"], "no password"),
        (["add_token", "nobody"], "no user 'nobody'"),
        (["add_token", "outsider", "--project", "shop"], "not a member"),
        (["add_token", "outsider", "--days", "0"], "between 1 and"),
        (["password_link", "nobody"], "no user"),
        (["import_owners", "shop", "no-such-file"], "Cannot read no-such-file"),
    ],
)
def test_bad_input_is_refused_with_its_cause(outsider, monkeypatch, arguments, cause):
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    with pytest.raises(CommandError, match=cause):
        run(*arguments)
    assert (User.objects.count(), Project.objects.count()) == (1, 2)
