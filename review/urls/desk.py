from django.urls import include, path

from review.views import batches, cards, desk

CARD_VERBS = [
    cards.approve,
    cards.ask,
    cards.comment,
    cards.effect,
    cards.merge,
    cards.reject,
    cards.restore,
    cards.reword,
    cards.snooze,
    cards.supersede,
    cards.vouch,
    cards.withdraw,
]

card = [
    path("", desk.candidate, name="candidate"),
    *(path(f"{view.__name__}/", view, name=f"candidate-{view.__name__}") for view in CARD_VERBS),
]

urlpatterns = [
    path("", desk.home, name="home"),
    path("inbox/", desk.inbox, name="inbox"),
    path("p/<slug:slug>/queue/", desk.queue, name="queue"),
    path("p/<slug:slug>/queue/bulk/", batches.first_review, name="first-review"),
    path("p/<slug:slug>/mine/", batches.my_candidates, name="my-candidates"),
    path("p/<slug:slug>/candidates/<slug:public_id>/", include(card)),
]
