from dataclasses import replace

from generation.practice.models import Assignment, Drill, Enrolment, PlayLog
from generation.practice.records import LOG, WORK, Log, Work
from tests.access import EVERYONE, MEMBERS, NOBODY, OWNER, Route, routes, usable, usable_by_members
from tests.styles.made import PRIVATE_TITLE, reference_progression

SESSION = {"chords": "D:min7 G:7"}
TERMS = {"title": "Week 1", "mode": "along", "first": 1, "last": 1, "tempo": 90, "tonics": [0]}
ROUTES = [
    *routes(EVERYONE, (), "practice", "drill", "along", "assignments"),
    Route("practice_midi", EVERYONE, body=SESSION),
    Route("practice_save", MEMBERS, body=SESSION),
    Route("drill_delete", OWNER, ("{drill}",)),
    Route("along_delete", OWNER, ("{play_log}",)),
    *routes(OWNER, ("{assignment}",), "assignment_results", "assignment_csv", "assignment_delete"),
    Route("assignment_withdraw", OWNER, ("{enrolment}",)),
    Route("assignment", NOBODY, ("{revoked}",), body={"name": "Bob"}),
    Route("assignment", EVERYONE, ("{assignment_token}",), body={"name": "Bob"}),
    Route("practice", usable, query="style={style}"),
]
for allowed, query in (
    (OWNER, "piece={piece}"),
    (OWNER, "take={take}"),
    (OWNER, "drill={drill}"),
    (EVERYONE, "shared={link}"),
    (NOBODY, "shared={revoked}"),
    (EVERYONE, "assignment={assignment_token}"),
    (usable, "style={style}"),
):
    members = usable_by_members if callable(allowed) else allowed & MEMBERS
    ROUTES += [
        *(Route(name, allowed, query=f"{query}&on=3") for name in ("drill", "along", "along_score")),
        Route("assignment_new", members, query=query, body=TERMS),
    ]
SOCKETS = {"ws/practice/", "ws/drill/", "ws/along/"}


def add_things(things, alice):
    things.drill = Drill.objects.create(
        owner=alice, title=PRIVATE_TITLE, progression_data=reference_progression().to_dict()
    ).pk
    things.play_log = PlayLog.objects.create(owner=alice, title=PRIVATE_TITLE, log_data=LOG.dump(Log())).pk
    chords = replace(reference_progression(), title="Week 1").to_dict()
    terms = {"title": "Week 1", "mode": "along", "first_bar": 1, "tonics": [0], "tempo": 90}
    assignment = Assignment.objects.create(owner=alice, progression_data=chords, **terms)
    things.assignment, things.assignment_token = assignment.pk, assignment.token
    things.enrolment = Enrolment.objects.create(owner=alice, title=PRIVATE_TITLE, work_data=WORK.dump(Work())).pk
