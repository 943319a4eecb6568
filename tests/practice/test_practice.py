import io

import mido
import pytest

from generation.ml.weights import base_model
from generation.music.charts import read_chart
from generation.music.errors import MusicError
from generation.music.playing.odds import sound_of
from generation.practice.consumers.base import SOCKET_PACE
from generation.practice.consumers.batching import take_steps
from generation.practice.consumers.messages import PlayChord
from generation.practice.consumers.room import step_for
from generation.practice.models import Result
from generation.practice.room import Room
from tests.styles.made import make_style

ROOM, DRILL = "/ws/practice/", "/ws/drill/"
START = {"type": "set"}
OPEN = {"type": "open", "source": {"chords": "Dm7b5 G7b9 Cm6"}}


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
        ({"type": "dance"}, "$.type"),
        ({"type": "play", "notes": [60, 200]}, "<= 127 - at `$.notes[1]`"),
        ({"type": "play", "notes": [60, 72]}, "two different notes"),
        ({"type": "play", "chord": 7}, "$.chord"),
        ({"type": "set", "chords": ["C:maj"] * 1000}, "<= 192"),
        (typed("F \ud800"), "?"),
        (typed("|: C G F Am :| x100"), "limit"),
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


def struck(notes, **more):
    return {"type": "play", "notes": notes, **more}


@pytest.mark.parametrize("shift", [0, 3, -2])
@pytest.mark.parametrize(
    ("voicings", "named"),
    [
        ([[53, 57, 60, 64], [53, 57, 59, 64], [52, 55, 59, 62]], "Dm9 G13 Cmaj9"),
        ([[36, 52, 55, 59], [53, 57, 59, 64], [36, 52, 55, 59]], "Cmaj7 G13 Cmaj7"),
        ([[36, 52, 55, 59], [45, 55, 60, 64], [53, 57, 59, 64], [36, 52, 55, 59]], "Cmaj7 Am7 G13 Cmaj7"),
        ([[36, 52, 55, 59], [41, 57, 59, 64], [36, 52, 55, 59]], "Cmaj7 Fmaj7#11 Cmaj7"),
        ([[60, 64, 65, 69], [59, 64, 65, 69], [59, 62, 64, 67]], "Dm9 G13 Cmaj9"),
        ([[53, 56, 60, 62], [53, 56, 59, 63], [51, 55, 57, 62]], "Dm7b5/F G7b9#5 Cm6/9"),
        ([[53, 57, 60, 64], [55, 59, 62, 65], [52, 55, 59, 62], [57, 60, 64, 67]], "Fmaj7 G7 Em7 Am7"),
        (
            [[53, 57, 60, 64], [53, 57, 59, 64], [52, 55, 59, 62], [57, 60, 64, 67], [50, 53, 57, 60]],
            "Dm9 G13 Cmaj9 Am7 Dm7",
        ),
    ],
)
def test_later_chords_revise_the_names_of_earlier_ones(voicings, named, shift):
    room = Room(base_model())
    for notes in voicings:
        room.strike([note + shift for note in notes])
    wanted = [chord.transposed(shift) for chord in read_chart(named).chords]
    assert list(map(sound_of, room.chords)) == list(map(sound_of, wanted))


def test_a_session_sent_again_can_still_be_revised_and_grown(talk):
    resumed = {"type": "set", "unsettled": [[53, 57, 60, 64]]}
    first, _, grown = talk(ROOM, resumed, struck([53, 57, 59]), struck([53, 57, 59, 64], replace=True))
    assert symbols(first["recent"]) == ["Fmaj7"] and symbols(grown["recent"]) == ["Dm9", "G13"]
    assert grown["rootless"] == [True, True]


def test_steps_that_share_a_batch_get_what_they_would_alone_and_a_bad_one_spoils_none():
    requests = [PlayChord(text="C Am"), PlayChord(text="Q"), PlayChord(notes=[50, 53, 57, 60]), PlayChord(chord="E:7")]
    together = take_steps([step_for(Room(base_model()), request, None) for request in requests])
    assert isinstance(together.pop(1), MusicError) and requests.pop(1)
    for state, request in zip(together, requests, strict=True):
        (alone,) = take_steps([step_for(Room(base_model()), request, None)])
        assert [idea.symbol for idea in state.ideas] == [idea.symbol for idea in alone.ideas]


def test_the_download_has_the_notes_as_they_were_played(client_for):
    session = {"chords": "D:min7 G:7", "played": "53,57,60,64 43,77"}
    file = mido.MidiFile(file=io.BytesIO(client_for(None).post("/practice/midi/", session).content))
    assert [message.note for message in file if message.type == "note_on"] == [53, 57, 60, 64, 43, 77]
    assert client_for(None).post("/practice/midi/", session | {"played": "53,200 43"}).status_code == 400


def test_the_chord_before_and_a_bass_fifth_are_no_miss_but_giving_up_is(talk):
    again = answer([50, 53, 56, 60], "a", before="D:hdim7")
    _, *replies = talk(DRILL, OPEN, again, answer([43, 50], "b"), answer([], "c", gave_up="skipped"))
    assert [reply.get("tally", {}).get("tries") for reply in replies] == [None, None, 1]
    assert replies[0]["again"] and replies[2]["tally"]["right"] == 0


def test_weak_keys_first_still_takes_every_key_once(talk):
    deal = {"type": "round", "order": "weak", "seed": 0, "turn": 0}
    slow = answer([52, 55, 58, 61], "a", chord="C:7(b9)", tonic=5, seconds=7)
    _, _, first, review = talk(DRILL, OPEN, slow, deal, deal | {"review": True, "last_tonic": 5})
    assert first["lap"][:3] == [5, 0, 10] and sorted(first["lap"]) == list(range(12))
    assert (review["review"], review["tonic"], review["lead_in"]) == (True, 5, 1)


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ({"chords": "ii-V-I"}, "Dm G C"),
        ({"chords": "i VI VII"}, "Cm Ab Bb"),
        ({"chords": "Dm7 G7 C", "tonic": "Eb major"}, "Fm7 Bb7 Eb"),
    ],
)
def test_a_drill_opens_in_the_key_that_is_meant(client_for, query, shown):
    assert client_for(None).get("/practice/drill/", query).context["symbols"] == shown


@pytest.mark.parametrize("page", ["drill", "along", "along/score"])
def test_typed_chords_have_a_budget_and_a_rate_limit(client_for, settings, page):
    client, url = client_for(None), f"/practice/{page}/"
    assert "limit of 256 bars" in client.get(url, {"chords": "|: C F G Am :| x100", "on": 0}).text
    settings.RATE_LIMITS_ON, settings.RATES_PER_MINUTE = True, settings.RATES_PER_MINUTE | {"render": 0}
    assert client.get(url, {"chords": "C F", "on": 0}).status_code == 429


@pytest.mark.parametrize(
    ("chords", "groove"),
    [("C Am F G", "pop"), ("Dm7 G7 Cmaj7", "swing"), ("3/4 | Dm7 | G7 |", "waltz"), ("6/8 | C | Am |", "ballad")],
)
def test_the_band_suits_the_meter_and_the_chords(client_for, chords, groove):
    assert f'value="{groove}" selected' in client_for(None).get("/practice/along/", {"chords": chords}).text
