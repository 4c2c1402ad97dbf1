from datetime import timedelta, timezone

from memory_app.notes.models import Note
from memory_app.prepared import prepared
from memory_app.teams.models import Project


def test_a_query_is_built_once_and_reads_fresh_rows_for_each_value(project):
    built = []

    @prepared
    def named(slug):
        built.append(slug)
        return Project.objects.filter(slug=slug, is_organisation=False)

    assert (named("shop"), named("bank"), named("' OR ''='"), named("%s")) == (
        [project],
        [],
        [],
        [],
    )
    bank = Project.objects.create(slug="bank")
    assert named("bank") == [bank]
    assert len(built) == 1


def test_lists_of_any_length(project):
    Project.objects.create(slug="bank")

    @prepared
    def others(slugs):
        return (
            Project.objects.exclude(slug__in=slugs).order_by("slug").values_list("slug", flat=True)
        )

    assert others([]) == ["bank", "shop"]
    assert (others(["shop"]), others(["bank"])) == (["bank"], ["shop"])
    assert others(["shop", "bank"]) == []


def test_times_compare_exactly_in_any_zone_and_rows_are_read_as_usual(write):
    note = write("Prices are stored in cents.", paths=["billing/**"])
    made = note.created_at.astimezone(timezone(timedelta(hours=9)))

    @prepared
    def since(moment):
        return Note.objects.filter(created_at__gte=moment).select_related("revision")

    [found] = since(made)
    assert (found.created_at, found.revision.paths) == (made, ["billing/**"])
    assert since(made + timedelta(microseconds=1)) == []


def test_none_and_booleans_choose_between_queries(project):
    @prepared
    def projects(pk, invert):
        found = Project.objects.all()
        if pk is None:
            return found
        return found.exclude(pk=pk) if invert else found.filter(pk=pk)

    assert projects(None, False) == projects(project.pk, False) == [project]
    assert projects(project.pk, True) == projects(0, False) == []
