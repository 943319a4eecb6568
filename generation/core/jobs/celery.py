import os

from celery import Celery

# Celery would repeat Django's checks in each worker, which `serve` has already run.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("chordsite", include=["generation.core.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_ignore_result=True,
    # The sweep sends a lost message again, so a request need not wait for a broker that is down.
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)
