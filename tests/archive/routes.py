from tests.access import MEMBERS, routes

ROUTES = [
    *routes(MEMBERS, (), "profile", "account_export", "account_import", "account_delete"),
]
