from tests.access import EVERYONE, OWNER, routes

ROUTES = [
    *routes(EVERYONE, (), "home", "credits", "healthz"),
    *routes(OWNER, ("{job}",), "job", "job_cancel", "job_retry"),
]
SOCKETS = {"ws/jobs/"}
