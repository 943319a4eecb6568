from generation.gallery.models import ProgressionLink
from generation.styles.models import new_token
from tests.access import EVERYONE, MEMBERS, NOBODY, OWNER, Route, routes, usable

FACE = {"name": "Shared", "signature": "C Ab", "key": "C major", "visibility": "public"}

ROUTES = [
    *routes(EVERYONE, (), "gallery", "compare"),
    Route("share_piece", OWNER, ("{piece}",), body={"title": "Week 4"}),
    Route("unshare_piece", OWNER, ("{piece}",)),
    *routes(EVERYONE, ("{link}",), "shared_progression", "shared_midi"),
    *routes(NOBODY, ("{revoked}",), "shared_progression", "shared_midi", "style_link"),
    Route("style_share", OWNER, ("{style}",), body=FACE),
    Route("style_relink", OWNER, ("{style}",)),
    Route("compare", usable, query="a={style}"),
    Route("compare", usable, query="b={style}"),
    Route("style_link", lambda state: NOBODY if state in ("private", "hidden") else EVERYONE, ("{token}",)),
    Route(
        "style_complain", lambda state: MEMBERS if state == "public" else NOBODY, ("{style}",), body={"reason": "Rude"}
    ),
    Route("author", lambda state: EVERYONE if state == "public" else OWNER, ("alice",)),
]
SOCKETS = {"ws/sharing/"}


def add_things(things, alice):
    things.link = ProgressionLink.objects.create(piece_id=things.piece, title="Week 3").token
    things.revoked = new_token()
