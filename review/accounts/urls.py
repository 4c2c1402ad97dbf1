from django.contrib.auth.views import LogoutView
from django.urls import path

from review.accounts.views import accounts, invitations, provider, tokens

OIDC = {"provider_id": "oidc"}

urlpatterns = [
    path("accounts/login/", accounts.SignIn.as_view(), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/profile/", accounts.profile, name="profile"),
    path("accounts/password/", accounts.password_change, name="password_change"),
    path("accounts/reset/", accounts.password_reset, name="password_reset"),
    path(
        "accounts/reset/<slug:uidb64>/<slug:token>/",
        accounts.SetPassword.as_view(),
        name="password_reset_confirm",
    ),
    path("accounts/join/<slug:key>/", invitations.invitation, name="invitation"),
    path("accounts/oidc/", provider.start, OIDC, name="provider-start"),
    path("accounts/oidc/callback/", provider.callback, OIDC, name="openid_connect_callback"),
    path("accounts/tokens/", tokens.tokens, name="tokens"),
    path("accounts/tokens/<int:pk>/revoke/", tokens.revoke, name="token-revoke"),
    path("invite/", invitations.invite, name="invite"),
    path(
        "p/<slug:slug>/settings/invitations/<slug:public_id>/withdraw/",
        invitations.withdraw,
        name="invitation-withdraw",
    ),
]
