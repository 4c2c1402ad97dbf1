from django.urls import path

from review.views import connect, handoffs

urlpatterns = [
    path("p/<slug:slug>/connect/", connect.connect, name="connect"),
    path("p/<slug:slug>/handoffs/", handoffs.lane, name="handoffs"),
    path("p/<slug:slug>/handoffs/<slug:public_id>/tick/", handoffs.tick, name="handoff-tick"),
    path("p/<slug:slug>/handoffs/<slug:public_id>/share/", handoffs.share, name="handoff-share"),
]
