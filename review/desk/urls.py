from django.urls import include, path

from review.desk.views import bulk, cards, paths, queue

CARD_VERBS = [
    cards.approve,
    cards.ask,
    cards.comment,
    cards.discard,
    cards.effect,
    cards.find,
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
    path("", queue.candidate, name="candidate"),
    *(path(f"{view.__name__}/", view, name=f"candidate-{view.__name__}") for view in CARD_VERBS),
    path("start-routing/", cards.start_routing),
]

urlpatterns = [
    path("", queue.home, name="home"),
    path("inbox/", queue.inbox, name="inbox"),
    path("p/<slug:slug>/queue/", queue.queue, name="queue"),
    path("p/<slug:slug>/queue/bulk/", bulk.first_review, name="first-review"),
    path("p/<slug:slug>/mine/", bulk.my_candidates, name="my-candidates"),
    path("p/<slug:slug>/paths/", paths.complete_paths, name="complete-paths"),
    path("p/<slug:slug>/candidates/<slug:public_id>/", include(card)),
]
