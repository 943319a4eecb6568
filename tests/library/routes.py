from tests.access import MEMBERS, OWNER, Route, routes

ROUTES = [
    *routes(MEMBERS, (), "library", "piece_upload", "piece_type"),
    *routes(OWNER, ("{piece}",), "piece", "piece_row", "piece_state", "piece_notes", "piece_correct", "piece_analyze"),
    *routes(OWNER, ("{piece}",), "piece_rename", "piece_delete", "piece_original"),
    Route("piece_export", OWNER, ("{piece}", "mid")),
]
