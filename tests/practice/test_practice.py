import io
import json

import mido
import pytest
from asgiref.sync import async_to_sync

from generation.practice.consumers.base import SOCKET_PACE
from generation.practice.models import Result
from tests.styles.made import make_style

ROOM, DRILL = "/ws/practice/", "/ws/drill/"
START = {"type": "set"}
OPEN = {"type": "open", "source": {"chords": "Dm7b5 G7b9 Cm6"}}


@pytest.fixture
def talk(socket_for, client_for):
    """The replies to some messages on one socket. A string is sent as it is."""

    def talk(path, *messages, member=None):
        client = client_for(member)

        async def converse():
            socket, replies = socket_for(client, path), []
            assert (await socket.connect(60))[0]
            for message in messages:
                await socket.send_to(message if isinstance(message, str) else json.dumps(message))
                replies.append(await socket.receive_json_from(60))
            await socket.disconnect(timeout=60)
            return replies

        return async_to_sync(converse)()

    return talk


def typed(text):
    return {"type": "play", "text": text}


def symbols(items):
    return [item["symbol"] for item in items]


def answer(notes, token, **more):
    return {"type": "answer", "chord": "G:7(b9)", "notes": notes, "tonic": 0, "change": 1, "seconds": 2} | {
        "token": token,
        **more,
    }


def test_each_chord_brings_ranked_distinct_ideas_in_the_key_that_is_heard(talk):
    *_, reply = talk(ROOM, START, typed("Ebmaj7 Cm7"), typed("Fm7"), {"type": "play", "notes": [46, 56, 62]})
    ideas, chances = reply["ideas"], [idea["probability"] for idea in reply["ideas"]]
    assert reply["key"] == "Eb major" and reply["recent"][-1]["numeral"] == "V7"
    assert chances == sorted(chances, reverse=True) and 0.5 < sum(chances) <= 1
    assert (ideas[0]["symbol"], ideas[0]["reason"]) == ("Ebmaj7", "completes the ii–V–I")
    assert len(set(symbols(ideas))) == len(ideas) == 6


def test_numerals_fix_the_key_that_they_were_read_in(talk):
    *_, reply = talk(ROOM, START, typed("G C D7 G"), typed("ii7"), typed("V7"))
    assert (reply["key"], reply["fixed"], symbols(reply["recent"])) == ("G major", True, ["Am7", "D7"])


def test_a_session_that_is_sent_again_goes_on_as_if_unbroken(talk):
    *_, unbroken = talk(ROOM, START, typed("C E7 Am"), typed("F Fm"))
    _, resumed = talk(ROOM, {"type": "set", "chords": ["C:maj", "E:7", "A:min"]}, typed("F Fm"))
    assert symbols(resumed["ideas"]) == symbols(unbroken["ideas"])
    assert resumed["ideas"][0]["probability"] == pytest.approx(unbroken["ideas"][0]["probability"], abs=1e-3)


def test_a_style_badges_its_target_and_can_be_changed_in_mid_stream(talk, alice):
    session = {"type": "set", "chords": ["C:min", "F:min", "G:maj", "C:min"]}
    styled = session | {"style": make_style(alice).pk}
    base, hint, insist = talk(
        ROOM, session, styled | {"strength": "hint"}, styled | {"strength": "insist"}, member=alice
    )
    assert "Am7b5" not in symbols(base["ideas"][:3]) and not any(idea["novel"] for idea in base["ideas"])
    assert "Am7b5" in symbols(idea for idea in insist["ideas"][:2] if idea["novel"])
    assert base["novelty"] == 0 < hint["novelty"] < insist["novelty"]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("{", "JSON object"),
        ("[" * 5000, "JSON object"),
        ({"type": "dance"}, "“type” must be one of"),
        ({"type": "play", "notes": [60, 200]}, "from 0 to 127"),
        ({"type": "play", "notes": [60, 72]}, "two different notes"),
        ({"type": "play", "chord": 7}, "“chord” must be text"),
        ({"type": "set", "chords": ["C:maj"] * 1000}, "at most"),
        (typed("F Qm7"), "Qm7"),
        (typed("C G " * 40), "at most 64 chords"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_message_is_told_why_and_changes_nothing(talk, message, cause):
    *_, refusal, after = talk(ROOM, START, typed("Am"), message, typed("E7"))
    assert refusal["type"] == "error" and cause in refusal["message"]
    assert symbols(after["recent"]) == ["Am", "E7"]


def test_a_flood_is_told_when_to_retry_and_costs_another_socket_nothing(talk, settings):
    settings.RATE_LIMITS_ON = True
    replies = talk(ROOM, *[{"type": "play"}] * (4 * SOCKET_PACE[1]))
    assert "retry" not in replies[0] and any(reply.get("retry", 0) > 0 for reply in replies)
    assert talk(ROOM, START)[0]["type"] == "state"


def test_a_round_has_a_fresh_lead_in_and_the_chords_in_its_key(talk):
    deal = {"type": "round", "order": "fifths", "seed": 0, "turn": 1, "lead_in": True}
    _, *rounds = talk(DRILL, OPEN, *[deal] * 8)
    for each in rounds:
        assert each["key"] == "F minor" and symbols(each["steps"][each["lead_in"] :]) == ["Gm7b5", "C7b9", "Fm6"]
    assert len({tuple(symbols(each["steps"])) for each in rounds}) > 1


def test_a_members_results_are_kept_once_and_the_weak_change_comes_back(talk, alice):
    wrong = answer([55, 59, 65, 69], "first")
    *_, verdict, _ = talk(DRILL, OPEN, wrong, wrong, member=alice)
    assert (verdict["right"], verdict["missing"], verdict["extra"]) == (False, ["Ab"], [69])
    review = {"type": "round", "order": "fifths", "seed": 0, "turn": 5, "review": True}
    opened, again = talk(DRILL, OPEN, review, member=alice)
    assert [(tally["tries"], tally["right"]) for tally in opened["tallies"]] == [(1, 0)]
    assert again["review"] and symbols(again["steps"]) == ["Dm7b5", "G7b9"]


def test_a_chord_that_is_still_being_rolled_is_not_yet_wrong_and_a_visitor_leaves_no_rows(talk):
    _, short, whole = talk(DRILL, OPEN, answer([59, 65], "a", growing=True), answer([59, 65, 68], "b", growing=True))
    assert not short["settled"] and "tally" not in short
    assert (whole["tally"]["tries"], whole["tally"]["right"]) == (1, 1) and not Result.objects.exists()


def test_a_session_is_saved_as_a_piece_and_downloads_as_midi(client_for, alice):
    client, session = client_for(alice), {"chords": "D:min7 G:7 C:maj7", "key": "C major", "title": "Warm-up"}
    assert client.post("/practice/save/", session).json()["url"] == alice.pieces.get(title="Warm-up").get_absolute_url()
    file = mido.MidiFile(file=io.BytesIO(client_for(None).post("/practice/midi/", session).content))
    assert [message.text for message in file if message.type == "marker"] == ["Dm7", "G7", "Cmaj7"]


def test_chords_that_cannot_be_drilled_come_back_with_the_cause(client_for):
    page = client_for(None).get("/practice/drill/", {"chords": "Dm7 Q7 C"}).text
    assert "Q is not a note" in page and "Dm7 Q7 C</textarea>" in page
