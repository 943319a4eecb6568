"""The base of everything that belongs to a member: it counts toward their quota and takes its files and jobs along."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.contenttypes.fields import GenericRelation
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import class_prepared, post_delete
from django.dispatch import receiver

from generation.core.models.jobs import Job


def member_folder(owner_id: int | None) -> str:
    return str(owner_id or "site")


def private_path(instance: "Owned", filename: str) -> str:
    """For a FileField's `upload_to`. What the member called the file never reaches the disk."""
    return f"{member_folder(instance.owner_id)}/{uuid.uuid4().hex}"


class Owned(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="%(class)ss")
    created = models.DateTimeField(auto_now_add=True)
    stored_bytes = models.PositiveBigIntegerField(default=0, editable=False)
    jobs = GenericRelation(Job)

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        files = self.file_fields()
        rows = type(self)._base_manager.filter(pk=self.pk)
        before = set(rows.values_list(*files).first() or ()) if files and self.pk else set()
        self.stored_bytes = self.measure()
        if options.get("update_fields"):
            options["update_fields"] = {*options["update_fields"], "stored_bytes"}
        super().save(**options)
        if before:
            discard_files(before - set(rows.values_list(*files).get()))

    @contextmanager
    def keeping_files_only_if_saved(self) -> Iterator[None]:
        """A transaction for saving a new row. If it fails, the row's files do not stay behind."""
        try:
            with transaction.atomic():
                yield
        except BaseException:
            discard_files_of(self)
            raise

    @property
    def job(self) -> Job | None:
        """The latest job on this row. Lists should `prefetch_related("jobs")`."""
        return max(self.jobs.all(), key=lambda job: job.pk, default=None)

    @classmethod
    def file_fields(cls) -> list[str]:
        return [field.name for field in cls._meta.fields if isinstance(field, models.FileField)]

    def measure(self) -> int:
        """The bytes of this row's files, documents and text."""
        size = sum(file.size for name in self.file_fields() if (file := getattr(self, name)))
        for field in self._meta.fields:
            if isinstance(field, models.JSONField | models.TextField):
                size += len(json.dumps(getattr(self, field.name)))
        return size


def owned_models() -> list[type[Owned]]:
    return [model for model in apps.get_models() if issubclass(model, Owned)]


def discard_files(names: set[str]) -> None:
    """Delete files once no committed row names them any more."""
    for name in filter(None, names):
        transaction.on_commit(partial(default_storage.delete, name), robust=True)


def discard_files_of(instance: Owned, **_: Any) -> None:
    files = (getattr(instance, name) for name in instance.file_fields())
    discard_files({file.name for file in files if file._committed})


@receiver(class_prepared)
def watch_deletions(sender: type[models.Model], **_: Any) -> None:
    # A signal, because cascades and bulk deletions never call `delete`.
    if issubclass(sender, Owned):
        post_delete.connect(discard_files_of, sender)
