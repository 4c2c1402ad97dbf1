from django.urls import include, path

from review.views import log, notes

NOTE_VERBS = [
    notes.archive,
    notes.confirm,
    notes.demote,
    notes.edit,
    notes.pin,
    notes.promote,
    notes.restore,
    notes.share,
    notes.suspend,
    notes.unlink,
    notes.unpin,
    notes.unshare,
]

note = [
    path("", notes.note_page, name="note"),
    *(path(f"{view.__name__}/", view, name=f"note-{view.__name__}") for view in NOTE_VERBS),
]

urlpatterns = [
    path("p/<slug:slug>/notes/", notes.note_list, name="notes"),
    path("p/<slug:slug>/notes/new/", notes.new_note, name="new-note"),
    path("p/<slug:slug>/notes/<slug:public_id>/", include(note)),
    path("p/<slug:slug>/log/", log.log, name="log"),
    path("p/<slug:slug>/log/<slug:public_id>/undo/", log.undo, name="undo"),
    path("p/<slug:slug>/log/roll-back/<int:version>/", log.roll_back, name="roll-back"),
]
