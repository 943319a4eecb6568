import io
from dataclasses import replace

import mido
import pytest
from django.test import Client
from django.urls import reverse

from generation.composer.models import Composition, Take
from generation.library.models import Piece
from generation.library.services import save_progression
from generation.music.charts import read_chart
from generation.music.draft_bars import bars_of
from generation.music.progression import MelodyNote
from tests.styles.made import make_style


@pytest.fixture
def client(client_for, alice):
    return client_for(alice)


def ask(client, **values):
    return client.post(reverse("composer_generate"), {"seed": 1} | values)


@pytest.fixture
def generate(client, run_jobs):
    def make(**values):
        url = ask(client, **values).json()["url"]
        run_jobs()
        return client.get(f"{url}state/").json()

    return make


@pytest.fixture
def take(generate):
    return generate(takes=1)["take"]


@pytest.fixture
def edit(client):
    def send(take, action, **values):
        return client.post(f"{take['url']}edit/", {"action": action, "revision": take["revision"], **values}).json()

    return send


def regenerate(client, take, **values):
    return client.post(f"{take['url']}regenerate/", {"revision": take["revision"], **values})


def bars(take):
    return [[(cell["symbol"], cell["start"]) for cell in bar["cells"]] for bar in take["score"]["bars"]]


def markers(response):
    track = mido.MidiFile(file=io.BytesIO(response.content)).tracks[0]
    return [message.text for message in track if message.type == "marker"]


def test_the_form_gives_distinct_takes_as_asked_and_they_stay_in_the_history(client, generate):
    state = generate(tonic="Eb", mode="minor", meter="6/8", measures=5, tempo=72, genre="folk", bass=False)
    score = state["take"]["score"]
    assert (score["key"], score["meter"], score["tempo"], len(score["bars"])) == ("Eb minor", "6/8", 72, 5)
    assert {"drums", "bass"} & {note[4] for note in score["notes"]} == {"drums"}
    assert len({tuple(take["opening"]) for take in state["takes"]}) == 4
    assert "Folk in Eb minor" in client.get(reverse("composer_history")).text
    assert client.get(state["url"]).context["form"]["meter"].value() == "6/8"


def test_a_seed_gives_the_same_takes_again(generate):
    first, again, other = ([take["opening"] for take in generate(seed=seed)["takes"]] for seed in (5, 5, 6))
    assert first == again != other


@pytest.mark.parametrize(
    ("field", "value"), [("measures", 257), ("form", "verse:0"), ("tempo", "nan"), ("style", 999), ("meter", "4/5")]
)
def test_a_bad_value_is_named_and_nothing_is_made(client, field, value):
    response = ask(client, **{field: value})
    assert (response.status_code, response.json()["field"]) == (400, field)
    assert not Composition.objects.exists()


def test_words_that_the_form_would_refuse_are_explained(client):
    answer = client.post(reverse("composer_words"), {"words": "300 bars of 11/8, calm, in Gb major"}).json()
    assert answer["settings"] == {"energy": "low", "tonic": "Gb", "mode": "major"}
    assert "from 1 to 256" in answer["problems"][0] and "11/8" in answer["problems"][1]


def test_a_continuation_takes_after_its_piece_and_can_be_kept_with_it(client, alice, generate, edit):
    chart = "Key: A major\nTime: 3/4\nTempo: 88\n| A | F#m | D | E7 |"
    piece = save_progression(alice, read_chart(chart), "Mine")
    take = generate(piece=piece.pk, measures=4)["take"]
    assert (take["score"]["key"], take["score"]["meter"], take["score"]["tempo"]) == ("A major", "3/4", 88)
    piece.delete()
    take = edit(take, "transpose", semitones=1)
    alone, together = (markers(client.get(f"{take['url']}download.mid{query}")) for query in ("", "?with_piece"))
    assert together == ["Bb", "Gm", "Eb", "F7", *alone]
    client.post(f"{take['url']}save/", {"with_piece": "on"})
    assert (Piece.objects.get().bars, Piece.objects.get().key) == (8, "Bb major")


def test_reworking_copies_a_piece_into_the_editor_and_leaves_the_piece_alone(client, alice, generate, edit):
    piece = save_progression(alice, read_chart("Key: G\n| 1/4 D7 | 4/4 G | Em | Am D7 |"), "Mine")
    take = generate(piece=piece.pk, rework="")["take"]
    assert take["opening"] == ["D7", "G", "Em", "Am", "D7"] and len(take["score"]["bars"]) == 4
    assert edit(take, "type", index=2, text="E7 b9")["opening"][2] == "E7b9"
    assert Piece.objects.get().opening == "D7 G Em Am D7"


def styled_symbols(client, state):
    takes = [client.get(take["url"]).json() for take in state["takes"]]
    cells = [(take, cell) for take in takes for bar in take["score"]["bars"] for cell in bar["cells"]]
    return [cell["symbol"] for take, cell in cells if take["spans"][cell["index"]]["styled"]]


def test_a_style_is_heard_and_marked_and_its_passage_gets_through_a_threshold(client, alice, generate):
    settings = {"style": make_style(alice).pk, "strength": "strong", "complexity": "low", "takes": 8}
    marked = styled_symbols(client, generate(**settings))
    assert sum("m7b5" in symbol for symbol in marked) >= max(4, len(marked) / 2)
    assert "m7b5" in str(styled_symbols(client, generate(**settings, threshold=20)))


def test_a_style_that_is_withdrawn_is_no_longer_used(client, bob, generate, run_jobs):
    style = make_style(bob, visibility="public")
    take, waiting = generate(style=style.pk)["take"], ask(client, style=style.pk).json()
    style.visibility = "private"
    style.save()
    regenerate(client, take)
    run_jobs()
    assert "no longer yours to use" in client.get(f"{waiting['url']}state/").json()["job"]["message"]
    after = client.get(take["url"]).json()
    assert after["revision"] == 1 and not any(span["styled"] for span in after["spans"])
    assert ask(client, style=style.pk).status_code == 400


def test_nobody_continues_another_members_piece(client, bob):
    assert ask(client, piece=save_progression(bob, read_chart("C F G"), "His").pk).status_code == 400


def test_edits_are_saved_and_can_be_undone_and_redone(client, take, edit):
    typed = edit(take, "type", index=0, text="ii7, V7/V")
    assert typed["opening"][:2] == ["Dm7", "D7"]
    voiced = edit(typed, "revoice", index=0, top=10)
    assert voiced["spans"][0]["pitches"][-1] % 12 == 0
    assert client.get(take["url"]).json()["score"] == voiced["score"]
    undone = edit(edit(voiced, "undo"), "undo")
    assert undone["score"] == take["score"] and not undone["canUndo"]
    assert edit(undone, "redo")["score"] == typed["score"]


@pytest.mark.parametrize(
    ("action", "values", "cause"),
    [
        ("type", {"index": 0, "text": "H7"}, "German name for B"),
        ("type", {"index": 0, "text": "Xm7"}, "not a note"),
        ("type", {"index": 99, "text": "C"}, "no such chord"),
        ("resize", {"index": 0, "beats": "inf"}, "Length"),
        ("revoice", {"index": 0, "top": 13}, "not in the chord"),
        ("rearrange", {"tempo": 0}, "Tempo"),
        ("delete", {}, "no such edit"),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(take, edit, action, values, cause):
    assert cause in edit(take, action, **values)["error"]
    assert Take.objects.get().revision == 0


def test_an_ambiguous_chord_is_read_back(take, edit):
    assert "sus2" in edit(take, "type", index=0, text="C2")["notices"][0]


def test_an_edit_from_a_stale_page_is_refused_with_the_current_take(take, edit):
    current = edit(take, "transpose", semitones=2)
    refused = edit(take, "remove", index=0)
    assert "changed somewhere else" in refused["error"] and refused["take"]["score"] == current["score"]


def test_regenerating_keeps_locked_bars_and_their_energy(client, generate, edit, run_jobs):
    take = generate(energy="low", takes=1)["take"]
    regenerate(client, edit(edit(take, "lock", first=0, last=3, locked=True), "rearrange", energy="high"))
    run_jobs()
    after = client.get(take["url"]).json()
    assert bars(after)[:4] == bars(take)[:4] and bars(after)[4:] != bars(take)[4:]
    draft = Take.objects.get().draft
    assert draft.arrangement.energies(draft.progression) == ("low",) * 4 + ("high",) * 4
    assert bars(edit(after, "undo")) == bars(take)


def test_regenerating_never_overwrites_an_edit_made_meanwhile(client, take, edit, run_jobs):
    job = regenerate(client, take).json()["job"]
    typed = edit(take, "type", index=0, text="F#7")
    run_jobs()
    assert "edited" in client.get(reverse("job", args=[job])).json()["message"]
    assert client.get(take["url"]).json()["score"] == typed["score"]


def test_alternatives_are_other_chords_with_pitches_to_hear(client, take):
    chords = client.get(f"{take['url']}alternatives/?index=1").json()["chords"]
    symbols = [chord["symbol"] for chord in chords]
    assert len(set(symbols)) == len(symbols) >= 5 and not set(symbols) & set(take["opening"][:3])
    assert all(len(chord["pitches"]) >= 4 and chord["numeral"] for chord in chords)


@pytest.mark.parametrize(("extension", "start"), [("mid", b"MThd"), ("musicxml", b"<?xml"), ("txt", b"Title: <i>")])
def test_every_format_downloads_under_any_title(client, take, edit, extension, start):
    edit(take, "rearrange", title='<i>"Für"\r\n../🎹')
    response = client.get(f"{take['url']}download.{extension}")
    assert response.content.startswith(start) and response["Content-Disposition"].endswith(f"take%201.{extension}")
    assert "<i>" not in client.get(reverse("composer_history")).text


def test_a_wav_is_as_long_as_the_take(client, generate):
    take = generate(measures=2, tempo=120, takes=1)["take"]
    assert int(client.get(f"{take['url']}download.wav")["Content-Length"]) > 4 * 44_100 * 4


def test_deleting_a_composition_deletes_its_takes(client, generate):
    client.post(f"{generate()['url']}delete/")
    assert not Take.objects.exists()


def test_a_page_opened_while_the_job_waits_is_told_to_follow_it(client):
    answer = ask(client).json()
    state = client.get(answer["url"]).context["state"]
    assert (state["job"]["id"], state["job"]["state"], state["take"]) == (answer["job"], "queued", None)


def chords_of(take, place):
    section = take["sections"][place]
    return [[symbol for symbol, _ in bar] for bar in bars(take)[section["first"] : section["last"] + 1]]


def test_regenerating_from_a_stale_page_is_refused_with_the_current_locks(client, take, edit):
    edit(take, "lock", first=0, last=1, locked=True)
    refused = regenerate(client, take)
    assert (refused.status_code, refused.json()["take"]["locked"]) == (409, [0, 1])


def test_history_lists_every_take_as_it_now_is_and_opens_the_edited_one(client, alice, generate, edit):
    third = client.get(generate()["takes"][2]["url"]).json()
    edit(third, "rearrange", title="The keeper")
    generate(piece=save_progression(alice, read_chart("C F G " * 26 + "C"), "Long").pk, rework="")
    page = client.get(reverse("composer_history")).text
    assert "79 bars" in page and f"?take={third['id']}" in page and "The keeper" in page
    assert client.get(Composition.objects.last().get_absolute_url()).context["state"]["take"]["id"] == third["id"]


def test_a_reloaded_page_holds_on_to_what_was_set_by_hand_and_not_to_the_old_words(client, generate):
    url = generate(words="a sad waltz in F minor", complexity="high")["url"]
    by_hand = client.get(url).context["prompt"]["byHand"]
    assert by_hand == {"complexity": "high"}
    values = client.post(reverse("composer_words"), {"words": "soul in Eb", **by_hand}).json()["values"]
    assert [values[name] for name in ("tonic", "mode", "meter", "mood", "groove")] == ["Eb", "major", "4/4", "", "soul"]


def test_words_about_key_meter_and_tempo_count_with_a_piece_too(client, alice, generate):
    piece = save_progression(alice, read_chart("Key: A major\nTempo: 88\n| A | F#m | D | E7 |"), "Mine")
    score = generate(piece=piece.pk, words="in Bb, 3/4, 120 bpm")["take"]["score"]
    assert (score["key"], score["meter"], score["tempo"]) == ("Bb major", "3/4", 120)
    assert generate(piece=piece.pk, words="in Bb", rework="")["take"]["opening"] == ["Bb", "Gm", "Eb", "F7"]
    assert "keep their meter" in ask(client, piece=piece.pk, words="3/4", rework="").json()["error"]


def test_a_song_is_edited_section_by_section(client, generate, edit, run_jobs):
    take = generate(words="verse, chorus, verse, chorus", takes=1)["take"]
    take = edit(edit(take, "transpose-section", place=2, semitones=2), "type", index=0, text="bVI")
    assert (chords_of(take, 0)[0][0], chords_of(take, 2)[0][0]) == ("Ab", "Bb")
    assert [change["key"] for change in take["score"]["keys"]] == ["D major", "C major"]

    take = edit(edit(take, "add-section", place=2, name="Bridge", bars=6), "resize-section", place=0, bars=10)
    assert [(each["name"], each["last"] - each["first"] + 1) for each in take["sections"]] == [
        ("Verse", 10), ("Chorus", 8), ("Verse", 10), ("Bridge", 6), ("Chorus", 8)
    ]  # fmt: skip
    assert "N.C." not in str(bars(take))

    regenerate(client, take, place=4)
    run_jobs()
    after = client.get(take["url"]).json()
    assert [chords_of(after, place) == chords_of(take, place) for place in range(5)] == [True, False, True, True, False]
    assert chords_of(after, 1)[:6] == chords_of(after, 4)[:6]
    assert "at most 256" in edit(
        edit(edit(edit(after, "resize-section", place=0, bars=64), "resize-section", place=3, bars=64), "undo"),
        "resize-section", place=1, bars=64,
    )["error"]  # fmt: skip


def test_a_bridge_is_written_into_a_song_before_its_last_chorus(alice, generate):
    verse, chorus = "[Verse]\n| G | Em | C | D |\n", "[Chorus]\n| C | D | G | G |\n"
    piece = save_progression(alice, read_chart("Key: G\n" + (verse + chorus) * 2 + chorus), "Mine")
    state = generate(piece=piece.pk, words="Write a bridge for my song")
    take = state["take"]
    assert [each["name"] for each in take["sections"]] == ["Verse", "Chorus", "Verse", "Chorus", "Bridge", "Chorus"]
    assert chords_of(take, 5) == [["C"], ["D"], ["G"], ["G"]] and (take["free"], take["firstToHear"]) == (8, 14)
    assert len({tuple(each["opening"]) for each in state["takes"]}) == 4


def test_a_take_keeps_plays_and_exports_its_melody_through_edits(client, alice, generate, edit, run_jobs):
    tune = tuple(MelodyNote(4 * bar, 4, pitch) for bar, pitch in enumerate((64, 65, 62, 60)))
    piece = save_progression(alice, replace(read_chart("Key: C\n| C | F | G | C |"), melody=tune), "Mine")
    take = edit(generate(piece=piece.pk, rework="")["take"], "type", index=1, text="Dm7 Bb")
    regenerate(client, edit(edit(take, "duplicate-section", place=0), "transpose-section", place=1, semitones=2))
    run_jobs()
    after, sung = client.get(take["url"]).json(), [64, 65, 62, 60, 66, 67, 64, 62]
    assert after["revision"] == 4 and [note[2] for note in after["score"]["notes"] if note[4] == "melody"] == sung
    file = mido.MidiFile(file=io.BytesIO(client.get(f"{take['url']}download.mid").content))
    track = next(track for track in file.tracks if track.name == "Melody")
    assert [message.note for message in track if message.type == "note_on" and message.velocity] == sung
    first, again = ([bar.harmony for bar in bars_of(Take.objects.get().draft)[n : n + 3]] for n in (0, 4))
    assert first == again


def test_the_band_is_changed_and_kept(take, edit):
    changed = edit(edit(take, "reseat", keys="organ", kit=""), "reseat", level_bass=50, hear_bass="true")
    parts = {part["name"]: part for part in changed["score"]["parts"]}
    assert (changed["settings"]["keys"], parts["bass"]["level"], "drums" in parts) == ("organ", 50, False)
    settings = edit(changed, "rearrange", groove="trap")["settings"]
    assert (settings["keys"], settings["bass_instrument"]) == ("organ", "synth-bass")


def test_a_visitor_writes_edits_and_downloads_takes_and_keeps_them_on_signing_in(bob):
    visitor = Client()
    take = visitor.post(reverse("composer_try"), {"words": "a pop song in D"}).json()["state"]["take"]
    take = regenerate(visitor, take, place=1).json()
    take = visitor.post(
        f"{take['url']}edit/", {"action": "type", "index": 0, "text": "F#7", "revision": take["revision"]}
    ).json()
    assert "F#7" in markers(visitor.get(f"{take['url']}download.mid")) and not Take.objects.exists()
    assert bars(visitor.get(reverse("composer")).context["state"]["take"]) == bars(take)
    assert Client().get(take["url"]).status_code == 404
    assert "at most 80 bars" in visitor.post(reverse("composer_try"), {"measures": 81}).json()["error"]

    visitor.force_login(bob)
    assert bars(visitor.get(reverse("composer"), follow=True).context["state"]["take"]) == bars(take)
    assert visitor.get(reverse("composer")).status_code == 200 and Composition.objects.get().owner == bob


def test_a_visitor_cannot_have_more_than_twelve_gaps_written_at_once(db):
    visitor = Client()
    take = visitor.post(reverse("composer_try"), {"measures": 26, "takes": 1}).json()["state"]["take"]

    def lock(bar):
        values = {"action": "lock", "revision": take["revision"], "first": bar, "last": bar, "locked": True}
        return visitor.post(f"{take['url']}edit/", values).json()

    for bar in range(1, 26, 2):
        take = lock(bar)
    assert "at most 12 gaps" in regenerate(visitor, take).json()["error"]
    take = lock(0)
    assert regenerate(visitor, take).json()["revision"] == take["revision"] + 1


def test_signing_in_opens_the_take_that_the_visitor_was_editing_with_its_undo(bob):
    visitor = Client()
    second = visitor.post(reverse("composer_try"), {"seed": 1}).json()["state"]["takes"][1]["url"]
    before = visitor.get(second).json()
    edited = visitor.post(f"{second}edit/", {"action": "transpose", "semitones": 2, "revision": before["revision"]})
    visitor.force_login(bob)
    take = visitor.get(reverse("composer"), follow=True).context["state"]["take"]
    assert bars(take) == bars(edited.json())
    undone = visitor.post(f"{take['url']}edit/", {"action": "undo", "revision": take["revision"]})
    assert bars(undone.json()) == bars(before)
