from django.urls import path

from review.sessions.views import connect, distiller, sessions

urlpatterns = [
    path("p/<slug:slug>/sessions/", sessions.session_list, name="sessions"),
    path("p/<slug:slug>/sessions/upload/", sessions.upload, name="upload-sessions"),
    path("p/<slug:slug>/sessions/retry/", sessions.retry, name="retry-sessions"),
    path("p/<slug:slug>/sessions/<slug:public_id>/", sessions.session_page, name="session"),
    path("p/<slug:slug>/sessions/<slug:public_id>/delete/", sessions.delete, name="delete-session"),
    path("distiller/", distiller.distiller, name="distiller"),
    path("distiller/test/", distiller.try_model, name="test-model"),
    path("p/<slug:slug>/connect/", connect.connect, name="connect"),
]
