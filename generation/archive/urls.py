from django.urls import path

from generation.archive import views

urlpatterns = [
    path("accounts/profile/", views.profile, name="profile"),
    path("accounts/export/", views.export, name="account_export"),
    path("accounts/import/", views.import_, name="account_import"),
    path("accounts/delete/", views.delete, name="account_delete"),
]
