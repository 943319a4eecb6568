from tests.access import MEMBERS, OWNER, Route, routes, usable, usable_by_members

TAUGHT = {"name": "Mine", "typed": "C Ab Bb C", "strategy": "generated", "depth": 4, "seed": 0}

ROUTES = [
    *routes(MEMBERS, (), "styles", "style_upload"),
    Route("style_new", MEMBERS, body=TAUGHT),
    Route("style_chart_to_mark", OWNER, query="source=piece:{piece}"),
    Route("style_chart_to_mark", OWNER, query="source=kept:{style}:0"),
    Route("style_retrain", OWNER, ("{style}",), body=TAUGHT),
    Route("style_rename", OWNER, ("{style}",), body={"name": "Renamed"}),
    *routes(OWNER, ("{style}",), "style_delete", "style_report"),
    *routes(usable, ("{style}",), "style", "style_audition", "style_download"),
    Route("style_like", usable_by_members, ("{style}",), body={"liked": "yes"}),
    Route("style_fork", usable_by_members, ("{style}",)),
]
