"""One module for each area of the site. Importing them here is what registers their models with Django."""

from generation.models import composer, library, practice, sharing, styles
from generation.models.jobs import Job, Queue, Worker
from generation.models.owned import Owned, private_path

__all__ = ["Job", "Owned", "Queue", "Worker", "composer", "library", "practice", "private_path", "sharing", "styles"]
