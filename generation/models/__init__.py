"""One module for each area of the site. Importing them here is what registers their models with Django."""

from generation.models import archives, composer, gallery, library, practice, styles
from generation.models.jobs import Job, Queue, Worker
from generation.models.owned import Owned, private_path

__all__ = [
    "Job",
    "Owned",
    "Queue",
    "Worker",
    "archives",
    "composer",
    "gallery",
    "library",
    "practice",
    "private_path",
    "styles",
]
