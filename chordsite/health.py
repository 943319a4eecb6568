from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from generation.core.models import Queue, Worker


def healthz(request: HttpRequest) -> JsonResponse:
    """200 when the database answers and every queue has a living worker, otherwise 503."""
    try:
        served = set(Worker.alive().values_list("queue", flat=True))
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    parts = {"database": True} | {queue: queue in served for queue in Queue.values}
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)
