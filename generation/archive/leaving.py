"""Deleting an account. The member's row says that they are leaving, so a worker finishes what a request cannot."""

import math
import time

from django.core.files.storage import default_storage
from django.db import models

from accounts.models import User
from generation.core.files import files_in
from generation.core.models.owned import member_folder, owned_models

BATCH = 25
REQUEST_SECONDS = 0.15


def leave(member: User) -> None:
    member.close()
    _erase(member, until=time.monotonic() + REQUEST_SECONDS)


def erase_leavers() -> None:
    for member in User.objects.filter(leaving=True):
        _erase(member, until=math.inf)


def _erase(member: User, until: float) -> None:
    # Later models point at earlier ones, and a cascade would load its rows whole.
    for model in reversed(owned_models()):
        bulky = [field.name for field in model._meta.fields if isinstance(field, models.JSONField | models.TextField)]
        rows = model._base_manager.filter(owner=member).defer(*bulky)
        while batch := list(rows.values_list("pk", flat=True)[:BATCH]):
            if time.monotonic() > until:
                return
            rows.filter(pk__in=batch).delete()
    for name in files_in(member_folder(member.pk)):
        default_storage.delete(name)
    User.objects.filter(pk=member.pk).delete()
