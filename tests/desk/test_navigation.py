from datetime import timedelta

import pytest
from django.utils import timezone

from memory_app.teams.models import Project
from review.desk import discussion
from review.grooming.gathering import gather


def menu_at(client, url):
    return client.get(url, follow=True).context["menu"]


def current(links):
    return [link.label for link in links if link.current]


def test_the_sidebar_has_six_entries(signed_in, lead):
    labels = [link.label for link in menu_at(signed_in(lead), "/").sections]
    assert labels == ["Inbox", "Memory", "Grooming", "Insights", "Sessions", "Settings"]


@pytest.mark.parametrize(
    ("url", "section", "tab"),
    [
        ("/p/shop/queue/bulk/", "Inbox", "In bulk"),
        ("/p/shop/memory/preview/", "Memory", "Memory file"),
        ("/p/shop/settings/edit/", "Settings", "Project"),
        ("/health/", "Settings", "Health"),
    ],
)
def test_a_page_marks_its_section_and_tab(url, section, tab, signed_in, lead):
    menu = menu_at(signed_in(lead), url)
    assert (current(menu.sections), current(menu.tabs)) == ([section], [tab])


def test_a_page_without_a_project_keeps_the_last_one(signed_in, lead, join, propose):
    join("lead", "lead", Project.objects.create(slug="web"))
    propose("Logs are JSON lines.")
    client = signed_in(lead)
    client.get("/p/web/notes/")
    for url in ("/accounts/tokens/", "/inbox/", "/accounts/tokens/"):
        assert menu_at(client, url).sections[1].url == "/p/web/notes/"


@pytest.mark.parametrize("url", ["/", "/inbox/"])
def test_an_author_is_led_to_a_reviewers_question(url, signed_in, lead, developer, propose):
    card, client = propose("Logs are JSON lines."), signed_in(developer)
    discussion.comment(card, lead, "Everywhere?", awaits_answer=True)
    assert f'about <a href="{card.get_absolute_url()}"' in client.get(url, follow=True).text

    discussion.comment(card, developer, "Yes.")

    assert "a question for you" not in client.get(url, follow=True).text


def test_switching_project_keeps_the_page_where_the_role_has_it(signed_in, lead, join):
    join("lead", "viewer", Project.objects.create(slug="web"))
    client = signed_in(lead)
    assert menu_at(client, "/p/shop/grooming/").projects[1][1] == "/p/web/grooming/"
    assert menu_at(client, "/p/shop/settings/edit/").projects[1][1] == "/p/web/queue/"


def test_grooming_names_other_projects_with_findings(signed_in, lead, join, write):
    web = Project.objects.create(slug="web")
    join("lead", "lead", web)
    write("Logs are JSON lines.", to=web, review_on=timezone.localdate() - timedelta(days=1))
    web.refresh_from_db()
    gather(web)
    assert 'Tidy up web <span class="badge">1<' in signed_in(lead).get("/p/shop/grooming/").text
