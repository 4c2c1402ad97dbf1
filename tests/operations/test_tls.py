import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from benchmarks.services import wait_for

PUBLIC = "https://memory.example.com"
PROXIED = {"Host": "memory.example.com", "X-Forwarded-Proto": "https"}


@pytest.fixture
def product(product):
    product.environment["MEMORY_PUBLIC_URL"] = PUBLIC
    return product


def test_the_deployment_check_is_clean(product):
    report = product.run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in report


@pytest.mark.services
def test_forms_work_through_the_proxy_and_plain_requests_are_sent_to_it(product):
    def ask(method, headers, body=None):
        with closing(HTTPConnection("127.0.0.1", product.port)) as web:
            web.request(method, "/accounts/login/", body, headers)
            response = web.getresponse()
            return response, response.read().decode()

    serve = product.serve()
    assert ask("GET", {})[0].headers["Location"] == f"{PUBLIC}/accounts/login/"

    response, page = ask("GET", PROXIED)
    assert "Secure" in response.headers["Set-Cookie"]
    assert "max-age" in response.headers["Strict-Transport-Security"]
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page)[1]
    headers = PROXIED | {
        "Cookie": response.headers["Set-Cookie"].partition(";")[0],
        "Content-Type": "application/x-www-form-urlencoded",
    }
    form = urlencode({"csrfmiddlewaretoken": token})
    assert ask("POST", headers | {"Origin": PUBLIC}, form)[0].status == 200
    assert ask("POST", headers | {"Origin": "https://example.org"}, form)[0].status == 403
    wait_for(lambda: f"running at {PUBLIC}/" in serve.output(), "the public address")
