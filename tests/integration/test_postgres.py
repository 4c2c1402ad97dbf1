"""Roll back, purge and repeated posts on PostgreSQL, with two web processes."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.services import free_port
from tests.integration.browser import lead_of

pytestmark = pytest.mark.services
LEAK = "hunter" + "2-zanzibar"


def test_roll_back_and_purge_reach_every_process_and_project(team_product):
    product, port = team_product, free_port()
    ada = lead_of(product, "api", "web")
    product.web(port)
    second = product.url.replace(str(product.port), str(port))
    token = {"Authorization": f"Bearer {product.run('add-token', 'ada')}"}

    def pull(slug):
        return ada.get(f"{second}/api/v1/projects/{slug}/memory", headers=token).text

    def file_at(slug, version):
        page = ada.open(f"{second}/p/{slug}/memory/?version={version}").text
        return re.search(r'id="file">(.*?)</pre>', page, re.DOTALL)[1]

    # A double click, whose two posts reach different processes.
    form = ada.form("/p/api/notes/new/") | {"statement": f"The staging host is {LEAK}."}
    with ThreadPoolExecutor(2) as pool:
        addresses = [f"{server}/p/api/notes/new/" for server in (product.url, second)]
        answers = list(pool.map(lambda address: ada.post_form(address, form), addresses))
    [note] = {answer.url.split("/")[-2] for answer in answers}
    page = f"/p/api/notes/{note}/"
    ada.submit(page, to=f"{page}share/", projects="web")
    ada.submit(page, to=f"{page}edit/", statement="Staging has moved.")
    ada.submit("/p/api/notes/new/", statement="Prices are in cents.")
    first = file_at("api", 1)
    assert "Staging has moved." in pull("web")

    assert "It changes in web too." in ada.open("/p/api/log/roll-back/1/").text
    ada.submit("/p/api/log/roll-back/1/", reason="A bad week.")

    assert (LEAK in pull("api"), LEAK in pull("web"), "cents" in pull("api")) == (True, True, False)
    assert file_at("api", 1) == file_at("api", 4) == first

    product.run("purge", "--user", "ada", stdin=LEAK)

    for text in (pull("api"), pull("web"), file_at("api", 1), file_at("web", 1)):
        assert "The staging host is [REDACTED]." in text
    tables = product.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    copies = [name for [name] in tables if product.count(f"{name} t WHERE t::text ~* 'zanzibar'")]
    assert copies == []
    ada.submit("/p/api/log/roll-back/3/", reason="Forward again.")
    assert ("cents" in pull("api"), "Staging has moved." in pull("web")) == (True, True)
