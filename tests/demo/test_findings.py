from memory_app.teams.models import Project, User
from review.demo import load_demo
from review.grooming.models import Finding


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

    insights = signed_in(admin).get("/p/demo-warehouse/insights/")
    assert not insights.context["trend"].too_early
    assert all(insights.context[rows] for rows in ("worked", "broken", "unused"))
