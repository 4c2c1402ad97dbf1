from django.urls import URLPattern, URLResolver, include, path

from review.routing.views import references, routing

item = [
    path("", routing.open_item, name="open-item"),
    path("download/", routing.download, name="open-item-download"),
    path("done/", routing.set_status, {"status": "done"}, name="open-item-done"),
    path("drop/", routing.set_status, {"status": "dropped"}, name="open-item-drop"),
    path("reopen/", routing.set_status, {"status": "open"}, name="open-item-reopen"),
]

project: list[URLPattern | URLResolver] = [
    path("references/", references.references, name="references"),
    path("references/upload/", references.upload, name="references-upload"),
    path("references/forget/", references.forget, name="references-forget"),
    path("candidates/<slug:public_id>/route/", routing.route_card, name="route"),
    path("notes/<slug:public_id>/route/", routing.route_note, name="note-route"),
    path("open-items/", routing.open_items, name="open-items"),
    path("open-items/patch/", routing.download_lines, name="open-items-patch"),
    path("open-items/<slug:public_id>/", include(item)),
]

urlpatterns = [path("p/<slug:slug>/", include(project))]
