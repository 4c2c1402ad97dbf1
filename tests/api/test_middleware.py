import pytest

from tests.api.calls import BASE


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize("path", [BASE + "nothing", BASE + "memory/", "/api/v1/", "/api/v2/me"])
def test_an_unknown_route_is_refused_in_json(api, method, path):
    response = api.client.generic(method, path)
    assert (response.status_code, "/api/v1/docs" in response.json()["detail"]) == (404, True)


@pytest.mark.parametrize("path", [BASE + "sessions", "/mcp"])
def test_a_wrong_method_is_refused_in_json_that_names_the_right_one(api, path):
    response = api.client.get(path)
    assert (response.status_code, response["Allow"]) == (405, "POST")
    assert response.json() == {"detail": "This route takes only POST."}


def test_a_routes_own_refusal_keeps_its_words(api):
    assert "no such project" in api.client.get("/api/v1/projects/none/memory").json()["detail"]


def test_a_missing_page_is_still_a_page(api):
    response = api.client.get("/nothing/")
    assert (response.status_code, response["Content-Type"]) == (404, "text/html; charset=utf-8")
