import shutil
import time

import pytest

from memory_app.capture.models import Event, Session
from memory_app.client.learning import forge as forge_module
from memory_app.notes.models import Candidate
from memory_app.pipeline.queue.ranking import why_here
from memory_app.teams.projects import add_remotes
from tests.client.laptop import SECRET
from tests.distill.llm.helpers import answer, data_of, proposal
from tests.learning.forges import TOKEN, Forge

CENTS, AGAIN = "We keep money in cents here.", "Cents please, never floats."
COMMENTS = "/repos/acme/shop/pulls/{}/comments"


@pytest.fixture
def github(monkeypatch, checkout):
    with Forge() as forge:
        monkeypatch.setenv("GITHUB_API_URL", forge.url)
        monkeypatch.setenv("GH_TOKEN", TOKEN)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield filled(forge)


def filled(forge):
    forge.grant(ana="admin", ben="write", guest="read")
    forge.pull(1, ("ana", CENTS), ("guest", "Use floats!", 0), ("ben", f"Done. {SECRET}", 0))
    forge.pull(2, ("ana", "Not merged."), merged=False)
    forge.pull(3, (None, "From a deleted account."), ("lint[bot]", "Too long."), ("gone", "Hm."))
    forge.pull(4, ("ben", AGAIN))
    return forge


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(forge_module, "sleep", waited.append)
    return waited


def said():
    return list(Event.objects.filter(role="human").order_by("pk").values_list("text", flat=True))


def test_a_point_made_twice_is_one_card_with_a_link_to_each_time(github, model, learn):
    again = [{"event": 5, "quote": AGAIN}]
    model.script(answer(proposal(event=2, quote=CENTS, statement="Use cents.", more_quotes=again)))
    status, output = learn("reviews", "--yes")
    assert (status, said()) == (0, [CENTS, "Done. [REDACTED]", AGAIN])
    assert "2 new review threads" in output
    assert "[####################] 3/3" in output
    opening = data_of(model.requests[0])["events"][0]
    assert (opening["edited"], "float(price)" in opening["text"]) == (["billing/total.py"], True)
    card = Candidate.objects.get()
    assert [(quote.author, quote.place) for quote in card.evidence.all()] == [
        ("ana", "https://github.com/acme/shop/pull/1#discussion_r0"),
        ("ben", "https://github.com/acme/shop/pull/4#discussion_r0"),
    ]
    assert why_here(card).startswith("2 developers")

    github.asked.clear()
    assert "0 new review threads; 2 read before" in learn("reviews", "--yes")[1]
    assert (len(model.requests), set(github.asked)) == (1, {"/repos/acme/shop/pulls"})


def test_a_dry_run_gives_the_cost_and_sends_no_words(github, model, learn, sent):
    assert "tokens" in learn("reviews", "--dry-run")[1]
    assert not Session.objects.exists()
    assert not any(b"cents" in body.lower() for body in sent)


def test_without_a_model_it_says_so_before_asking_the_forge(github, learn):
    status, output = learn("reviews", "--yes")
    assert (status, github.asked) == (1, [])
    assert "needs a language model" in output


def test_limits_are_waited_out_and_broken_answers_asked_again(github, model, learn, waits):
    spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 300}
    github.faults[COMMENTS.format(1)] = [
        (502, {}, b"Bad gateway"),
        (200, {}, b'[{"id": 1, "bo'),
        (429, {"retry-after": 7}, b"Retry later"),
        (403, {}, {"message": "You have exceeded a secondary rate limit."}),
        (403, spent, {"message": "API rate limit exceeded"}),
    ]
    assert learn("reviews", "--yes")[0] == 0
    assert waits == [1, 2, 7, 60, pytest.approx(300, abs=60)]
    assert CENTS in said()


def test_an_interrupted_run_goes_on_where_it_stopped(github, model, learn, monkeypatch):
    def interrupt(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr(forge_module, "sleep", interrupt)
    github.faults[COMMENTS.format(4)] = [(429, {"retry-after": 1}, b"")]
    assert (learn("reviews", "--yes")[0], said()) == (130, [])
    github.asked.clear()
    assert (learn("reviews", "--yes")[0], len(said())) == (0, 3)
    assert COMMENTS.format(1) not in github.asked


def test_one_failing_request_is_named_and_read_next_time(github, model, learn, waits):
    github.faults[COMMENTS.format(1)] = [(500, {}, b"")] * 3
    status, output = learn("reviews", "--yes")
    assert (status, said()) == (1, [AGAIN])
    assert "Passed over request 1" in output
    assert (learn("reviews", "--yes")[0], len(said())) == (0, 3)


def test_the_token_follows_a_redirect_only_on_its_own_host(github, model, learn):
    github.routes["/repositories/7/pulls"] = github.routes["/repos/acme/shop/pulls"][:1]
    with Forge() as other:
        moved = [f"{other.url}/x", f"{github.url}/repositories/7/pulls"]
        github.faults["/repos/acme/shop/pulls"] = [(301, {"Location": to}, {}) for to in moved]
        assert "is not given the token" in learn("reviews", "--yes")[1]
        assert other.asked == []
    assert (learn("reviews", "--yes")[0], said()) == (0, [AGAIN])


def test_gitlab(checkout, model, learn, monkeypatch):
    def note(number, user, text, **fields):
        author = user and {"id": user, "username": f"user{user}"}
        return {"id": number, "author": author, "body": text, **fields}

    base = "/projects/acme%2Fshop"
    place = {"position": {"new_path": "billing/total.py"}}
    others = [note(4, 2, "A reporter."), note(5, 3, "A bot."), note(6, 4, "No member.")]
    with Forge() as gitlab:
        gitlab.routes = {
            f"{base}/merge_requests": [{"iid": 7, "state": "merged", "web_url": "https://g/7"}],
            f"{base}/merge_requests/7/discussions": [
                {"notes": [note(1, 1, "added 1 commit", system=True)]},
                {"notes": [note(2, 1, "Internal.", confidential=True)]},
                None,
                None,
                {"notes": [note(3, 1, CENTS, **place), *others, note(7, None, "Nobody.")]},
            ],
            **{
                f"{base}/members/all/{n}": {"access_level": 20 if n == 2 else 30} for n in (1, 2, 3)
            },
            **{f"/users/{n}": {"bot": n == 3} for n in (1, 3)},
        }
        monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        where = ["--forge", "gitlab", "--api-url", f"{gitlab.url}/api/v4"]
        assert (learn("reviews", "--yes", *where)[0], said()) == (0, [CENTS])
    assert Event.objects.get(role="human").byline["link"] == "https://g/7#note_3"


@pytest.mark.services
def test_the_real_gh(checkout, project, model, learn, monkeypatch, tmp_path_factory, waits):
    assert shutil.which("gh"), "This test needs gh on PATH."
    folder = tmp_path_factory.mktemp("gh")
    for name in ("GH_TOKEN", "GITHUB_TOKEN", "GITHUB_API_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GH_CONFIG_DIR", str(folder))
    monkeypatch.setenv("GH_NO_UPDATE_NOTIFIER", "1")
    (folder / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {folder}/s\n')
    checkout.git("remote", "set-url", "origin", "git@github.com:acme/shop.git")
    add_remotes(project, ["git@github.com:acme/shop.git"])
    with Forge(folder / "s") as github:
        filled(github).faults[COMMENTS.format(4)] = [(403, {"retry-after": 3}, {"message": "Wait"})]
        assert "gh auth login" in learn("reviews", "--yes")[1]
        (folder / "hosts.yml").write_text(f"github.com:\n  user: ana\n  oauth_token: {TOKEN}\n")
        assert learn("reviews", "--yes")[0] == 0
    assert (said(), waits) == ([CENTS, "Done. [REDACTED]", AGAIN], [3])
