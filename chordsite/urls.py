from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

from accounts import views as accounts
from chordsite.health import healthz

# Staff sign in through the same rate-limited form as everyone else.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.site_header = "Chordsite"

handler400 = "chordsite.refusals.bad_request"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("admin/", admin.site.urls),
    path("accounts/email/", accounts.email, name="account_email"),
    path("accounts/session/", accounts.session, name="account_session"),
    path("accounts/", include("allauth.urls")),
    path("", include("generation.urls")),
]
