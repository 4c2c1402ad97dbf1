from review.team.settings import change_settings
from tests.api.calls import Api


def test_a_leads_token_sets_the_default_branch_once(with_token, lead, project):
    api = Api(with_token(lead))
    assert api.post("default-branch", {"name": "master"}).status_code == 204
    assert api.post("default-branch", {"name": "other"}).status_code == 422
    project.refresh_from_db()
    assert project.default_branch == "master"
    assert project.team_changes.first().text == "Default branch: master (was main)."


def test_a_default_branch_that_a_lead_chose_stays(with_token, lead, project):
    for name in ("next", "main"):
        change_settings(project, lead, {"default_branch": name})
    assert Api(with_token(lead)).post("default-branch", {"name": "next"}).status_code == 422


def test_a_rule_file_gives_references_and_an_agents_memory_gives_cards(api, project):
    for path, references in (("AGENTS.md", 1), ("~/.codex/memories/MEMORY.md", 0)):
        text = "- Use pnpm to install." if references else "- Prices are stored in cents."
        answer = api.post("rule-files", {"path": path, "text": text}).json()
        assert answer == {"references": references, "candidates": 1 - references, "refusals": []}
    assert project.candidates.get().statement == "Prices are stored in cents."
    assert not project.notes.exists()
    assert api.client.get("/api/v1/me").json()["projects"][0]["has_rule_files"]
