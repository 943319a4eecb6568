from generation.core.models.jobs import Job, Queue, Worker
from generation.core.models.owned import Owned, private_path

__all__ = ["Job", "Owned", "Queue", "Worker", "private_path"]
