"""Small steps that the system tests share."""

from benchmarks.live_site import wait_for


def submit(member, kind="tally", **params):
    return member.post(f"/faulty/{kind}/", params).json()["id"]


def status(member, job):
    return member.get(f"/jobs/{job}/").json()


def jobs_of(member):
    return member.get("/faulty/jobs/").json()["jobs"]


def hold_worker(member, gate):
    """Start a job that keeps a quick worker busy until the gate is touched."""
    job = submit(member, gate=gate)
    wait_for(lambda: status(member, job)["message"] == "At the gate", "the job to reach the gate")
    return job


def assert_done_once(member, job):
    finished = member.follow(job)
    assert (finished["state"], finished["result"]["marks"]) == ("done", 1)
    return finished["result"]
