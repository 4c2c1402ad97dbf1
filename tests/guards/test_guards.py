"""A guard's life on the server: proposed, tried, approved, served, overridden and taken back."""

from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from memory_app.notes.models import Candidate, Firing, Note, Reference
from memory_app.recall.models import Conflict, CoveredByRuleFile
from memory_app.transcripts.events import Event
from review.actions import bulk, candidates, notes, rolling_back, undoing
from review.grooming import findings
from review.team.owners import set_owners
from tests.api.conftest import api
from tests.pipeline.conftest import literal, say, upload
from tests.pipeline.repository.conftest import check, checkout, sent

__all__ = ["api", "check", "checkout", "literal", "say", "sent", "upload"]

RULE = "Install packages with pnpm."
GUARD = {"commands": ["npm install*"]}
API = "/api/v1/projects/shop/"


@pytest.fixture
def token(with_token, developer):
    return with_token(developer)


@pytest.fixture
def served(token):
    return lambda: [note["guard"] for note in token.get(f"{API}guards").json()["notes"]]


def post(token, route, **body):
    return token.post(API + route, body, "application/json")


def test_a_plain_approval_publishes_a_proposed_guard(token, served, signed_in, lead):
    card = post(token, "candidates", statement=RULE, kind="invariant", guard=GUARD).json()
    assert (card["guard"], served()) == (GUARD, [])
    signed_in(lead).post(f"/p/shop/candidates/{card['id']}/approve/", {"version": card["version"]})
    assert served() == [GUARD]
    stamp = token.get(f"{API}memory", {"format": "json"}).json()["guards"]
    assert token.get(f"{API}guards", {"unless": stamp}).json() == {"stamp": stamp, "notes": None}


@pytest.mark.parametrize(
    ("guard", "cause"),
    [
        ({"commands": ["* *"]}, "every command"),
        ({"commands": ["cd web && npm install"]}, "one simple command"),
        ({"paths": ["../secrets"]}, "cannot leave"),
        ({"commands": ["npm*"], "strict": True}, "strict"),
    ],
)
def test_a_bad_guard_is_refused_with_its_cause(token, guard, cause):
    answer = post(token, "candidates", statement=RULE, kind="invariant", guard=guard)
    assert answer.status_code == 422
    assert cause in answer.text


def test_only_a_lead_approves_one_and_never_in_bulk(propose, project, developer, lead):
    set_owners(project, f"web/ @{developer.username}", lead)
    card = propose(RULE, paths=["web/**"], guard=GUARD)
    with pytest.raises(PermissionDenied):
        candidates.approve(card, developer)
    assert "guard" in bulk.approve_all([card], lead).skipped[0][1]
    assert not Note.objects.exists()


def test_suspension_undo_and_expiry_cover_it(write, served, developer, lead, time_machine):
    note = write(RULE, guard=GUARD, expires_at=timezone.now() + timedelta(days=1))
    assert served() == [GUARD]
    suspension = notes.suspend(note, developer, "We moved back.")
    assert served() == []
    undoing.undo(suspension, lead)
    assert served() == [GUARD]
    time_machine.move_to(timezone.now() + timedelta(days=2))
    assert served() == []


def test_a_roll_back_takes_it_away_and_brings_it_back(project, write, served, lead):
    notes.edit(write(RULE), lead, {"guard": GUARD})
    rolling_back.roll_back(project, 1, lead, "It was too wide.", seen=2)
    assert served() == []
    rolling_back.roll_back(project, 2, lead, "It was right after all.", seen=3)
    assert served() == [GUARD]


@pytest.mark.parametrize("by", ["a rule", "a rule file"])
def test_it_rests_while_its_note_is_withheld_for_a_contradiction(by, project, write, token, served):
    def stamp():
        return token.get(f"{API}memory", {"format": "json"}).json()["guards"]

    note, rule = write(RULE, guard=GUARD), write("Stick with the default.", delivery="rule")
    line = Reference.objects.create(project=project, file="AGENTS.md", line=1, statement="Use npm.")
    before = stamp()
    side = {"other": rule.revision} if by == "a rule" else {"reference": line}
    conflict = Conflict.objects.create(project=project, revision=note.revision, **side)
    assert (served(), stamp()) == ([], "")
    conflict.delete()
    assert (served(), stamp()) == ([GUARD], before)


def test_it_holds_when_its_note_wins_or_a_rule_file_repeats_it(project, write, served):
    note, loser = write(RULE, guard=GUARD, delivery="rule"), write("Stick with the default.")
    Conflict.objects.create(project=project, revision=note.revision, other=loser.revision)
    line = Reference.objects.create(project=project, file="AGENTS.md", line=1, statement=RULE)
    decision = project.decisions.earliest("pk")
    CoveredByRuleFile.objects.create(
        project=project, revision=note.revision, reference=line, decision=decision
    )
    assert served() == [GUARD]


def test_merging_keeps_both_guards_and_superseding_drops_the_old(write, token, served, lead):
    note = write(RULE, guard=GUARD)
    post(token, "candidates", statement=RULE, kind="fact", guard={"commands": ["yarn*"]})
    candidates.merge(Candidate.objects.get(status="pending"), note, lead)
    assert served() == [{"commands": ["npm install*", "yarn*"]}]
    change = {"operation": "supersede", "note": note.public_id, "reason": "We moved back."}
    post(token, "candidates", statement="Install packages with npm.", **change)
    candidates.approve(Candidate.objects.get(status="pending"), lead)
    assert served() == []


def test_a_drafted_guard_reaches_the_card_unless_it_is_invalid(say, literal):
    literal[RULE] = {"guard": GUARD}
    literal["Prices are cents."] = {"guard": {"commands": ["*"]}}
    say(RULE, "Prices are cents.")
    assert [card.guard for card in Candidate.objects.order_by("pk")] == [GUARD, {}]


def test_the_back_test_counts_all_sessions_and_shows_only_readable_ones(
    upload, propose, signed_in, lead
):
    def ran(command, days_ago=0, **fields):
        at = (timezone.now() - timedelta(days=days_ago)).isoformat()
        return Event(command, "tool", "", at, tool="Bash", command=command, **fields)

    upload(ran("npm install theirs"), ran("pnpm install"), ran("npm install old", days_ago=40))
    upload(ran("cd web && npm install mine"), ran("", paths=("gen/api.ts",)), by=lead)
    upload(ran("grep 'npm install' docs"))
    card = propose(RULE, guard=GUARD | {"paths": ["gen/**"]})
    page = signed_in(lead).get(card.get_absolute_url()).text
    assert "<b>3 times</b>, in 2 of 3 sessions" in page
    assert "npm install mine" in page
    assert "gen/api.ts" in page
    assert "theirs" not in page


def test_firings_reach_the_note_and_overrides_raise_a_finding(
    write, token, project, signed_in, lead
):
    note = write(RULE, guard=GUARD)

    def report(*overridden, pattern="npm install*"):
        about = {"note": note.public_id, "revision": 1, "pattern": pattern, "at": 1.7e9}
        firings = [about | {"key": f"{n:032x}", "overridden": o} for n, o in enumerate(overridden)]
        assert post(token, "guards/firings", agent="codex", firings=firings).status_code == 204
        findings.catch_up(project)
        return list(project.findings.open().values_list("kind", flat=True))

    assert report(True, pattern="not in the guard") == []
    assert report(True, True, False, False, False) == []
    assert report(True, True, True, False, False) == ["overridden"]
    assert Firing.objects.count() == 5
    assert "refused 5 calls" in signed_in(lead).get(note.get_absolute_url()).text
    assert "3 overridden" in signed_in(lead).get(project.findings.get().get_absolute_url()).text

    note.refresh_from_db()
    notes.edit(note, lead, {"guard": {"commands": ["npm install -g*"]}})
    assert report() == []


def test_check_applies_guards_to_added_lines(check, checkout, write):
    write("Log through the logger.", guard={"text": ["console.log("], "paths": ["gen/**"]})
    checkout.commit({"old.ts": "console.log(1)\n", "gen/api.ts": "a\n"})
    checkout.git("checkout", "-b", "change")
    checkout.commit({"old.ts": "a\n  console.log(1)\n", "AGENTS.md": "No `console.log(`.\n"})
    assert check("--base", "main")[0] == 0
    checkout.commit({"new.ts": "a\nconsole.log(2)\n", "gen/api.ts": "a\nb\n"})
    status, output = check("--base", "main")
    assert status == 1
    assert "::error file=new.ts,line=2," in output
    assert "::error file=gen/api.ts,line=2," in output
    assert "2 refused" in output


def test_check_reads_a_diff_whatever_the_names_attributes_and_settings(check, checkout, write):
    write("Log through the logger.", paths=["src"], guard={"text": ["log("], "paths": ["gen/**"]})
    hidden = "gen/* -diff\nsrc/hidden.ts binary\n"
    checkout.commit({".gitattributes": hidden, "src/old.ts": "log(1)\nb\nc\n"})
    checkout.git("checkout", "-b", "change")
    checkout.git("config", "diff.interHunkContext", "5")
    added = ['src/"é".ts', "src/a\\b.ts", "src/hidden.ts", "gen/api.ts"]
    binaries = dict.fromkeys(["gen/a.png", "src/a.png"], "\0log(")
    checkout.commit(dict.fromkeys(added, "log(2)\r\n") | binaries)
    checkout.commit({"src/old.ts": "  log(1)\nb\nc\nlog(3)\n"})
    lines = check("--base", "main")[1].splitlines()
    places = {line.split(",title")[0] for line in lines if line.startswith("::error")}
    expected = [f"{name},line=1" for name in (*added, "gen/a.png")] + ["src/old.ts,line=4"]
    assert places == {f"::error file={place}" for place in expected}
