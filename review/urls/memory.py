from django.urls import path

from review.views import memory, receipts, search

urlpatterns = [
    path("p/<slug:slug>/memory/", memory.memory_file, name="memory"),
    path("p/<slug:slug>/memory/diff/", memory.diff, name="memory-diff"),
    path("p/<slug:slug>/memory/preview/", memory.preview_page, name="memory-preview"),
    path("p/<slug:slug>/memory/receipts/", receipts.receipt_list, name="receipts"),
    path("p/<slug:slug>/memory/receipts/<int:number>/", receipts.receipt_page, name="receipt"),
    path(
        "p/<slug:slug>/notes/<slug:public_id>/exposure/",
        receipts.note_exposure,
        name="note-exposure",
    ),
    path("p/<slug:slug>/search/", search.search_page, name="search"),
]
