from django.urls import include, path

from review.memory.views import (
    guards,
    handoffs,
    log,
    memory_file,
    notes,
    preview,
    receipts,
    search,
    shared,
)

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
    shared.unshare,
]

note = [
    path("", notes.note_page, name="note"),
    *(path(f"{view.__name__}/", view, name=f"note-{view.__name__}") for view in NOTE_VERBS),
    path("exception/", shared.exception, {"lift": False}, name="record-exception"),
    path("exception/lift/", shared.exception, {"lift": True}, name="lift-exception"),
]

urlpatterns = [
    path("p/<slug:slug>/notes/", notes.note_list, name="notes"),
    path("p/<slug:slug>/notes/new/", notes.new_note, name="new-note"),
    path("p/<slug:slug>/notes/<slug:public_id>/", include(note)),
    path("p/<slug:slug>/back-test/", guards.back_test, name="back-test"),
    path("p/<slug:slug>/log/", log.log, name="log"),
    path("p/<slug:slug>/log/<slug:public_id>/undo/", log.undo, name="undo"),
    path("p/<slug:slug>/log/roll-back/<int:version>/", log.roll_back, name="roll-back"),
    path("p/<slug:slug>/handoffs/", handoffs.lane, name="handoffs"),
    path("p/<slug:slug>/handoffs/<slug:public_id>/tick/", handoffs.tick, name="handoff-tick"),
    path("p/<slug:slug>/handoffs/<slug:public_id>/share/", handoffs.share, name="handoff-share"),
    path("p/<slug:slug>/memory/", memory_file.memory_file, name="memory"),
    path("p/<slug:slug>/memory/diff/", memory_file.diff, name="memory-diff"),
    path("p/<slug:slug>/memory/preview/", preview.preview_page, name="memory-preview"),
    path("p/<slug:slug>/memory/receipts/", receipts.receipt_list, name="receipts"),
    path("p/<slug:slug>/memory/receipts/<int:number>/", receipts.receipt_page, name="receipt"),
    path(
        "p/<slug:slug>/notes/<slug:public_id>/exposure/",
        receipts.note_exposure,
        name="note-exposure",
    ),
    path("p/<slug:slug>/search/", search.search_page, name="search"),
]
