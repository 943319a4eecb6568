from generation.core.jobs.celery import app
from generation.core.jobs.worker import work_until_taken


@app.task(name="chordsite.run_job")
def run_job(job_id: int) -> None:
    work_until_taken(job_id)
