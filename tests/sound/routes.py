from tests.access import EVERYONE, Route

ROUTES = [
    Route("font", EVERYONE, ("serif",)),
    Route("sound", EVERYONE, ("bass",)),
]
