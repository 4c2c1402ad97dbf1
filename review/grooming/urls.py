from django.urls import URLPattern, URLResolver, include, path, re_path

from review.grooming.fixes import ACTIONS
from review.grooming.views import findings, overview

SESSION = r"^(?P<session_id>g-[a-z0-9]{8})/"
FINDING = r"^(?P<finding_id>f-[a-z0-9]{8})/"

verbs = [
    *(path(f"{verb}/", findings.settle, {"verb": verb}) for verb in [*ACTIONS, "dismiss"]),
    path("skip/", findings.skip),
    path("undo/", findings.undo),
]

session: list[URLPattern | URLResolver] = [
    path("", overview.session_page, name="grooming-session"),
    *(path(f"{verb}/", overview.change_session, {"verb": verb}) for verb in overview.SESSION_VERBS),
    re_path(FINDING, include([path("", findings.finding_page), *verbs])),
]

pages: list[URLPattern | URLResolver] = [
    path("", overview.overview, name="grooming"),
    path("gather/", overview.gather, name="gather"),
    path("start/", overview.start, name="start-grooming"),
    path("due/", overview.due, name="due-notes"),
    re_path(SESSION, include(session)),
    re_path(FINDING, include([path("", findings.finding_page, name="finding"), *verbs])),
]

urlpatterns = [path("p/<slug:slug>/grooming/", include(pages))]
