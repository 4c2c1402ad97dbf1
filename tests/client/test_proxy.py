import ssl
import subprocess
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


def test_https_is_tunnelled_and_its_certificate_checked(proxy, server, monkeypatch, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext"
    names = ["subjectAltName=DNS:memory.test", "-out", certificate, "-keyout", key]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    connection = Connection("https://memory.test", TOKEN)
    with pytest.raises(Unreachable, match=r"through the proxy 127\.0\.0\.1 .*certificate"):
        requests.me(connection)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert requests.me(connection)["projects"]
    assert proxy.seen[-1].startswith("CONNECT memory.test:443 ")
    assert TOKEN not in "".join(proxy.seen)


def test_no_proxy_is_honoured(proxy, server, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.address)
    monkeypatch.setenv("NO_PROXY", "example.com,127.0.0.1")
    assert requests.me(Connection(server.url, TOKEN))["projects"]
    assert proxy.seen == []
