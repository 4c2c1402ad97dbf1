from memory_app.notes.models import Publication


def live(project):
    """The statements that the project publishes now."""
    rows = Publication.objects.live().filter(project=project)
    return sorted(rows.values_list("revision__statement", flat=True))


def fresh(item):
    return type(item).objects.get(pk=item.pk)
