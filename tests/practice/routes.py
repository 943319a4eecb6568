from generation.practice.models import Drill
from tests.access import EVERYONE, MEMBERS, NOBODY, OWNER, Route, routes, usable
from tests.styles.made import PRIVATE_TITLE, reference_progression

SESSION = {"chords": "D:min7 G:7"}
ROUTES = [
    *routes(EVERYONE, (), "practice", "drill"),
    Route("practice_midi", EVERYONE, body=SESSION),
    Route("practice_save", MEMBERS, body=SESSION),
    Route("drill_delete", OWNER, ("{drill}",)),
    Route("drill", OWNER, query="piece={piece}"),
    Route("drill", OWNER, query="take={take}"),
    Route("drill", OWNER, query="drill={drill}"),
    Route("drill", EVERYONE, query="shared={link}"),
    Route("drill", NOBODY, query="shared={revoked}"),
    Route("practice", usable, query="style={style}"),
    Route("drill", usable, query="style={style}"),
]
SOCKETS = {"ws/practice/", "ws/drill/"}


def add_things(things, alice):
    things.drill = Drill.objects.create(
        owner=alice, title=PRIVATE_TITLE, progression_data=reference_progression().to_dict()
    ).pk
