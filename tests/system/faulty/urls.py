from datetime import timedelta

from django.db import transaction
from django.http import JsonResponse, StreamingHttpResponse
from django.urls import path
from django.utils import timezone

from chordsite.urls import urlpatterns as site_patterns
from generation.core.jobs.celery import app
from generation.core.jobs.handlers import HANDLERS
from generation.core.models import Job
from generation.library.models import Piece


@transaction.atomic
def submit(request, kind):
    piece = Piece.objects.create(owner=request.user)
    return JsonResponse({"id": HANDLERS[kind].submit(piece, request.POST.dict()).pk})


def send_again(request, pk):
    app.send_task("chordsite.run_job", [pk], queue="quick")
    return JsonResponse({})


def age(request, pk):
    """Saves a test from waiting until a heartbeat is stale."""
    return JsonResponse({"aged": Job.objects.filter(pk=pk).update(heartbeat=timezone.now() - timedelta(minutes=5))})


def flood(request):
    async def megabytes():
        for _ in range(200):
            yield bytes(2**20)

    return StreamingHttpResponse(megabytes())


def jobs(request):
    return JsonResponse({"jobs": list(request.user.jobs.order_by("pk").values("id", "kind", "state", "attempt"))})


urlpatterns = [
    path("faulty/jobs/", jobs),
    path("faulty/flood/", flood),
    path("faulty/<int:pk>/send-again/", send_again),
    path("faulty/<int:pk>/age/", age),
    path("faulty/<kind>/", submit),
    *site_patterns,
]
