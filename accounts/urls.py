from django.urls import include, path

from accounts import views

urlpatterns = [
    path("profile/", views.profile, name="profile"),
    path("export/", views.export, name="account_export"),
    path("import/", views.import_, name="account_import"),
    path("delete/", views.delete, name="account_delete"),
    path("", include("allauth.urls")),
]
