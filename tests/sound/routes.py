from tests.access import EVERYONE, Route

ROUTES = [
    Route("font", EVERYONE, ("latin", "serif")),
    Route("sound", EVERYONE, ("upright-bass", "40")),
]
