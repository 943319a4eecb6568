from django.urls import path

from generation.views import jobs

urlpatterns = [
    path("jobs/<int:pk>/", jobs.status, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.cancel, name="job_cancel"),
    path("jobs/<int:pk>/retry/", jobs.retry, name="job_retry"),
]
