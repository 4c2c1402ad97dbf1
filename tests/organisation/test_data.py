"""Export, backup and purge cover the organisation's rules, exceptions and proposals."""

import pytest
from django.apps import apps

from memory_app.notes.models import Note
from memory_app.teams.models import Project, User
from review.actions import candidates, notes
from review.actions.organisation import exceptions, record_exception
from review.operations.purge.leak import Leak
from review.operations.purge.purging import purge
from review.organisation.tasks import sweep
from review.team.projects import start_project
from tests.actions.helpers import live
from tests.operations.test_export import empty_the_installation, memory_files, run

pytestmark = pytest.mark.django_db(transaction=True)
LESSON = "Builds are fetched from zanzibar-mirror."


@pytest.fixture
def common_rule(organisation, project, lead, keeper, write):
    for each in (project, start_project("web", lead=lead), start_project("api", lead=lead)):
        write(LESSON, to=each)
    sweep()
    rule = candidates.approve(organisation.candidates.get(), keeper).note
    record_exception(rule, project, lead, "We cannot reach zanzibar-mirror.")
    return rule


@pytest.mark.parametrize("way", ["export", "backup"])
def test_it_all_comes_back(common_rule, keeper, tmp_path, settings, way):
    settings.MEMORY_HOME = tmp_path  # where a restore keeps what it replaces
    before, path = memory_files(), tmp_path / "copy"
    run(way, path)
    if way == "export":
        empty_the_installation()
        run("import", path)
    else:
        notes.archive(common_rule, keeper)
        run("restore", path, "--no-input")

    sweep()
    assert memory_files() == before
    notes.edit(Note.objects.get(pk=common_rule.pk), keeper, {"statement": "Builds are cached."})
    assert live(start_project("later")) == ["Builds are cached."]
    assert live(Project.objects.get(slug="shop")) == [LESSON]
    assert [each.project.slug for each in exceptions()] == ["shop"]


def test_a_purge_leaves_neither_the_string_nor_its_digest(common_rule):
    digest = common_rule.revision.fingerprint

    purge(Leak("zanzibar-mirror"), User.objects.get(username="admin"), by_command=True)

    rows = [str(row) for model in apps.get_models() for row in model._base_manager.values_list()]
    assert [row for row in rows if "zanzibar" in row or digest in row] == []
    assert "[REDACTED]" in memory_files()["elsewhere", 1]
