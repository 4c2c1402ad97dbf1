from urllib.parse import urlsplit

import pytest

from memory_app.client import server as requests
from memory_app.client.errors import Unreachable
from memory_app.client.settings import Connection
from tests.client.fake_server import TOKEN
from tests.support.proxy import Proxy


@pytest.fixture
def proxy(server):
    with Proxy({"memory.test": urlsplit(server.url).port}) as proxy:
        yield proxy


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY"])
def test_a_server_that_only_the_proxy_knows_is_reached(proxy, monkeypatch, variable):
    monkeypatch.setenv(variable, f"http://agent:p%40ss@{proxy.address}")
    assert requests.me(Connection("http://memory.test", TOKEN))["projects"]
    assert "Proxy-Authorization: Basic YWdlbnQ6cEBzcw==" in proxy.seen[0]


def test_https_is_tunnelled_so_the_proxy_sees_no_token(proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    with pytest.raises(Unreachable, match=r"through the proxy 127\.0\.0\.1 .*403"):
        requests.me(Connection("https://elsewhere.test", TOKEN))
    [head] = proxy.seen
    assert head.startswith("CONNECT elsewhere.test:443 ")
    assert TOKEN not in head


def test_no_proxy_is_honoured(proxy, server, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.address)
    monkeypatch.setenv("NO_PROXY", "example.com,127.0.0.1")
    assert requests.me(Connection(server.url, TOKEN))["projects"]
    assert proxy.seen == []
