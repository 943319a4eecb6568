from tests.access import EVERYONE, OWNER, routes

ROUTES = [
    *routes(EVERYONE, (), "home", "credits", "healthz", "account_session"),
    *routes(OWNER, ("{job}",), "job", "job_cancel", "job_retry"),
]
SOCKETS = {"ws/jobs/"}
