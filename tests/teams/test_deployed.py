import pytest
import requests

from benchmarks.services import free_port
from tests.teams.conftest import PASSWORD

pytestmark = pytest.mark.services


def sign_in(port, username, password):
    url = f"http://127.0.0.1:{port}/accounts/login/"
    with requests.Session() as browser:
        csrf = browser.get(url, timeout=60).cookies["csrftoken"]
        form = {"username": username, "password": password, "csrfmiddlewaretoken": csrf}
        return browser.post(url, form, allow_redirects=False, timeout=60).status_code


def test_two_web_processes_share_the_throttle_while_redis_is_down(team_product, redis):
    team_product.run("migrate")
    team_product.run("add-project", "shop")
    team_product.run("add-member", "shop", "ann", "--role=lead", "--password-stdin", stdin=PASSWORD)
    ports = [team_product.port, free_port()]
    for port in ports:
        team_product.web(port)
    redis.kill()
    assert sign_in(ports[0], "ann", PASSWORD) == 302
    assert [sign_in(port, "ann", "wrong") for port in ports * 3] == [200] * 5 + [429]
    assert sign_in(ports[0], "ann", PASSWORD) == 429
