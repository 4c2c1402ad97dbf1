from django.urls import path

from review.sessions.views import connect, distiller, former_members, model_setup, sessions

urlpatterns = [
    path("p/<slug:slug>/sessions/", sessions.session_list, name="sessions"),
    path("p/<slug:slug>/sessions/upload/", sessions.upload, name="upload-sessions"),
    path("p/<slug:slug>/sessions/retry/", sessions.retry, name="retry-sessions"),
    path("p/<slug:slug>/sessions/<slug:public_id>/", sessions.session_page, name="session"),
    path("p/<slug:slug>/sessions/<slug:public_id>/delete/", sessions.delete, name="delete-session"),
    path("accounts/sessions/", former_members.left_behind, name="sessions-left-behind"),
    path("distiller/", distiller.distiller, name="distiller"),
    path("distiller/test/", model_setup.try_model, name="test-model"),
    path("distiller/model/", model_setup.model_setup, name="model-setup"),
    path("distiller/model/remove/", model_setup.remove_model, name="remove-model"),
    path("distiller/read-again/", model_setup.read_again, name="read-again"),
    path("p/<slug:slug>/connect/", connect.connect, name="connect"),
]
