from tests.access import MEMBERS, OWNER, Route, routes, usable, usable_by_members

ROUTES = [
    *routes(MEMBERS, (), "styles", "style_new", "style_upload"),
    Route("style_chart_to_mark", OWNER, query="source=piece:{piece}"),
    Route("style_chart_to_mark", OWNER, query="source=kept:{style}:0"),
    *routes(OWNER, ("{style}",), "style_retrain", "style_rename", "style_delete", "style_report"),
    *routes(usable, ("{style}",), "style", "style_audition", "style_download"),
    *routes(usable_by_members, ("{style}",), "style_like", "style_fork"),
]
