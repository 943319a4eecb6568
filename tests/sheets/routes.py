from tests.access import EVERYONE, NOBODY, OWNER, Route

ROUTES = [
    Route("sheet_font", EVERYONE),
    *(
        Route(name, allowed, query=query)
        for name in ("sheet", "sheet_engraved")
        for allowed, query in (
            (OWNER, "piece={piece}"),
            (OWNER, "take={take}"),
            (EVERYONE, "shared={link}"),
            (NOBODY, "shared={revoked}"),
            (EVERYONE, "chords=C+G"),
        )
    ),
]
