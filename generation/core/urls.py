from django.urls import path

from generation.core import assets
from generation.core.jobs import views

urlpatterns = [
    *assets.urlpatterns,
    path("jobs/<int:pk>/", views.status, name="job"),
    path("jobs/<int:pk>/cancel/", views.cancel, name="job_cancel"),
    path("jobs/<int:pk>/retry/", views.retry, name="job_retry"),
]
