"""The chores that belong to no feature."""

from django.contrib.sessions.backends.db import SessionStore

from accounts.outbox import send_due_mail
from generation.core import jobs
from generation.core.files import sweep_files
from generation.core.models import Queue

jobs.every(0.5, Queue.QUICK)(send_due_mail)
jobs.every(3600, Queue.TRAINING)(sweep_files)
jobs.every(3600, Queue.TRAINING)(SessionStore.clear_expired)  # A visitor's takes are kept in theirs.
