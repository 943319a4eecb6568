from django.urls import include, path

from accounts import views

urlpatterns = [
    path("profile/", views.profile, name="profile"),
    path("delete/", views.delete, name="account_delete"),
    path("", include("allauth.urls")),
]
