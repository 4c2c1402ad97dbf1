from memory_app.teams.models import Project
from review.actions.drafting import Answers

PNPM = "Use pnpm to install packages."
CENTS = "Store money as integer cents."
REDIS = "The integration tests need Redis running."
ANYWAY = Answers(both_hold="Invented for a test.")


def ids(*notes):
    return [note.public_id for note in notes]


def many(write, count, **fields):
    return [
        write(
            f"Widget{n} belongs to gadget{n}.", topic=f"area{n % 3}/w{n}", answers=ANYWAY, **fields
        )
        for n in range(count)
    ]


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def second_project(join, *leads):
    project = Project.objects.create(slug="web")
    for lead in leads:
        join(lead.username, "lead", project)
    return project
