from django.urls import include, path

from review.views import admin, invitations, purge, team

settings = [
    path("", team.team, name="project-settings"),
    path("edit/", team.edit_settings, name="project-edit"),
    path("owners/", team.owners, name="project-owners"),
    path("members/<int:pk>/", team.edit_member, name="member"),
    path("members/<int:pk>/remove/", team.remove, name="member-remove"),
    path(
        "invitations/<slug:public_id>/withdraw/", invitations.withdraw, name="invitation-withdraw"
    ),
]

urlpatterns = [
    path("projects/new/", team.new_project, name="new-project"),
    path("invite/", invitations.invite, name="invite"),
    path("p/<slug:slug>/settings/", include(settings)),
    path("admin/", admin.overview, name="admin"),
    path("admin/purge/", purge.purge_page, name="admin-purge"),
    path("admin/projects/<slug:slug>/join/", admin.join, name="admin-join"),
    path("admin/people/<int:pk>/password-link/", admin.password_link, name="admin-password-link"),
]
