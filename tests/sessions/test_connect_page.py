import re
import subprocess

from django.utils import timezone

from memory_app.teams.models import Token
from memory_app.teams.tokens import authenticate
from tests.api.calls import Api, said

PAGE = "/p/shop/connect/"
GREEN = "You are connected."


def test_a_token_is_made_only_on_request_and_shown_once(signed_in, developer):
    browser = signed_in(developer)
    browser.get(PAGE)
    assert not Token.objects.exists()
    response = browser.post(PAGE)
    [secret] = re.findall(r"MEMORY_TOKEN=(\S+)", response.text)
    assert authenticate(secret).user == developer
    assert "no-store" in response["Cache-Control"]
    assert secret not in browser.get(PAGE).text


def test_the_line_names_the_project_only_if_no_remote_finds_it(signed_in, developer, project):
    assert "--project=shop" in signed_in(developer).post(PAGE).text
    project.remotes.create(address="example.com/acme/shop")
    assert "--project" not in signed_in(developer).post(PAGE).text


def test_it_polls_until_my_own_pull_and_upload_have_arrived(signed_in, developer, lead, api):
    def progress(user):
        text = signed_in(user).get(PAGE, headers={"HX-Request": "true"}).text
        assert (GREEN in text) != ("hx-trigger" in text)
        return text

    api.get("memory")
    assert GREEN not in progress(developer)
    api.upload(said("Add a cart."))
    assert GREEN in progress(developer)
    assert GREEN not in progress(lead)


def test_a_viewer_is_connected_by_a_pull_alone(signed_in, viewer, with_token):
    Api(with_token(viewer)).get("memory")
    assert GREEN in signed_in(viewer).get(PAGE).text


def test_an_outsider_gets_no_token(signed_in, outsider):
    assert signed_in(outsider).post(PAGE).status_code == 404
    assert not Token.objects.exists()


def test_it_says_when_no_token_works_any_more(signed_in, developer, api):
    api.get("memory")
    api.upload(said("Add a cart."))
    Token.objects.update(revoked_at=timezone.now())
    browser = signed_in(developer)
    assert "No token of yours works" in browser.get(PAGE).text
    assert GREEN not in browser.post(PAGE).text


def test_a_line_that_fails_leaves_no_file_and_says_that_it_failed(signed_in, developer, tmp_path):
    line = signed_in(developer).post(PAGE).context["line"]
    stand_ins = "curl() { touch memory.pyz; }; python3() { ls >seen; return 3; }; "
    assert subprocess.run(["sh", "-c", stand_ins + line], cwd=tmp_path).returncode == 3
    assert "memory.pyz" in (tmp_path / "seen").read_text()
    assert not (tmp_path / "memory.pyz").exists()
