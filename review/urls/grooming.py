from django.urls import URLPattern, URLResolver, include, path, re_path

from review.grooming.fixes import ACTIONS
from review.views import findings, grooming

SESSION = r"^(?P<session_id>g-[a-z0-9]{8})/"
FINDING = r"^(?P<finding_id>f-[a-z0-9]{8})/"

verbs = [
    *(path(f"{verb}/", findings.settle, {"verb": verb}) for verb in [*ACTIONS, "dismiss"]),
    path("skip/", findings.skip),
    path("undo/", findings.undo),
]

session: list[URLPattern | URLResolver] = [
    path("", grooming.session_page, name="grooming-session"),
    *(path(f"{verb}/", grooming.steer, {"verb": verb}) for verb in grooming.SESSION_VERBS),
    re_path(FINDING, include([path("", findings.finding_page), *verbs])),
]

pages: list[URLPattern | URLResolver] = [
    path("", grooming.overview, name="grooming"),
    path("gather/", grooming.gather, name="gather"),
    path("start/", grooming.start, name="start-grooming"),
    path("due/", grooming.due, name="due-notes"),
    re_path(SESSION, include(session)),
    re_path(FINDING, include([path("", findings.finding_page, name="finding"), *verbs])),
]

urlpatterns = [path("p/<slug:slug>/grooming/", include(pages))]
