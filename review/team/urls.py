from django.urls import include, path

from review.team.views import admin, bots, team

settings = [
    path("", team.team, name="project-settings"),
    path("edit/", team.edit_settings, name="project-edit"),
    path("owners/", team.owners, name="project-owners"),
    path("bots/", bots.bots, name="bots"),
    path("bots/<int:pk>/token/", bots.replace_token, name="bot-token"),
    path("members/<int:pk>/", team.edit_member, name="member"),
    path("members/<int:pk>/remove/", team.remove, name="member-remove"),
]

urlpatterns = [
    path("projects/new/", team.new_project, name="new-project"),
    path("p/<slug:slug>/settings/", include(settings)),
    path("admin/", admin.overview, name="admin"),
    path("admin/projects/<slug:slug>/join/", admin.join, name="admin-join"),
    path("admin/people/<int:pk>/password-link/", admin.password_link, name="admin-password-link"),
]
