from django.db import models

from generation.core.models.owned import Owned, private_path


class ArchiveImport(Owned):
    """An uploaded archive while its job reads it, and afterwards the place where the job's outcome is found."""

    file = models.FileField(upload_to=private_path, blank=True)

    def __str__(self) -> str:
        return f"Import {self.pk}"

    def measure(self) -> int:
        return 0  # A member has one at most, and what it holds is counted as it is imported.
