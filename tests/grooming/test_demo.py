from memory_app.teams.models import Project, User
from review.demo import load_demo
from review.grooming.models import Finding
from review.insights.figures import Figures
from review.insights.repeats import Case


def test_the_demo_has_every_kind_of_finding_and_something_to_chart(db, signed_in):
    admin = User.objects.create_superuser("admin")
    load_demo()
    project = Project.objects.get(slug="demo-warehouse")
    findings = list(project.findings.open())
    assert {finding.kind for finding in findings} == {*Finding.Kind.values} - {
        "risky"
    }  # by a model
    for finding in findings:
        assert 'data-key="a"' in signed_in(admin).get(finding.get_absolute_url()).text

    figures = Figures(project)
    assert {repeat.diagnosis.case for repeat in figures.repeats} == set(Case)
    assert 0 < figures.acceptance.percent < 100
    assert figures.seconds_per_decision
    assert figures.oldest_card_at
    assert figures.sizes[-1] > project.budget
