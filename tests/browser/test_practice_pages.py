import mido
import pytest
from playwright.sync_api import expect

from generation.music.symbols import parse_symbol
from tests.browser.midi_device import PEDAL_DOWN, PEDAL_UP, MidiKeyboard, chord

# Left-hand voicings of iiø7, V7b9 and i6 in C minor. Only the first has its root.
VOICINGS = ([53, 56, 60, 62], [53, 56, 59, 62], [51, 55, 57, 62])


def expect_played(page, *symbols):
    expect(page.locator("#history .cell")).to_have_count(len(symbols))
    for place, symbol in enumerate(symbols):
        expect(page.locator("#history .cell").nth(place)).to_have_attribute("data-symbol", symbol)


def type_chords(page, text):
    page.get_by_label("Chord or numeral").fill(text)
    page.keyboard.press("Enter")


@pytest.fixture
def keyboard(page):
    keyboard = MidiKeyboard(page)
    page.goto("/practice/")
    keyboard.plug_in()
    return keyboard


def test_a_student_trains_a_style_drills_it_rootless_in_twelve_keys_and_sees_what_was_weak(member_page):
    page, keyboard = member_page, MidiKeyboard(member_page)
    page.goto("/styles/new/")
    page.locator("[name=typed]").fill("Dm7b5 G7b9 Cm6")
    page.get_by_label("Name").fill("Minor two-five")
    page.get_by_role("button", name="Train").click()
    page.get_by_role("link", name="Drill it").click()
    keyboard.plug_in()
    page.get_by_label("Lead-in").select_option("none")
    page.get_by_role("button", name="Start").click()

    def play(pitches):
        keyboard.play([(0, PEDAL_UP), *chord(pitches, 5, roll=12, hold=90, uneven=6), (70, PEDAL_DOWN)])

    stage, keys, reviews = page.locator("#stage"), [], 0
    while True:
        page.wait_for_selector("#stage[data-state=asking], #stage[data-state=ended]")
        if stage.get_attribute("data-state") == "ended":
            break
        key, dealt = page.locator("#round-key").inner_text(), stage.get_attribute("data-round")
        shift = parse_symbol(key.split()[0]).root.pitch_class
        review = page.locator("#review").is_visible()
        reviews += review
        keys += [key] * (not review)
        for place, voicing in [(1, VOICINGS[1])] if review else enumerate(VOICINGS):
            expect(page.locator("#steps .step").nth(place)).to_have_attribute("aria-current", "step")
            if (key, place, review) == ("F minor", 1, False):
                play([58, 62, 64, 67])
                expect(page.locator("#verdict")).to_have_text("Not quite. Missing D♭. Extra D.")
            play([pitch + shift for pitch in voicing])
        page.wait_for_function("dealt => stage.dataset.state == 'ended' || stage.dataset.round != dealt", arg=dealt)

    assert keys[:3] == ["C minor", "F minor", "B♭ minor"] and len(set(keys)) == 12 and reviews
    page.reload()
    expect(page.locator("#heat td.played")).to_have_count(36)
    expect(page.locator("#heat td.missed")).to_have_count(1)
    expect(page.locator("#weakest li").first).to_contain_text("in Fm")


def test_rolled_legato_and_pedalled_chords_each_count_once(page, keyboard):
    keyboard.play(chord([48, 55, 64, 72], roll=45, uneven=60))
    expect_played(page, "C")
    keyboard.play([*chord([52, 57, 60], hold=560), *chord([50, 59, 65, 43], 500)])
    expect_played(page, "C", "Am/E", "G7")
    keyboard.play([(0, PEDAL_DOWN), *chord([41, 57, 60], hold=150), *chord([43, 59, 62], 600, hold=150)])
    expect_played(page, "C", "Am/E", "G7", "F", "G")
    keyboard.pull_out()
    expect(page.locator("#instrument")).not_to_have_class("pedalled")


def test_another_reading_can_be_chosen(page, keyboard):
    keyboard.play(chord([53, 57, 60, 64]))
    expect_played(page, "Fmaj7")
    page.locator("#readings button", has_text="rootless").first.click()
    expect_played(page, "Dm9")


def test_ideas_are_previewed_taken_undone_and_downloaded(page):
    page.goto("/practice/")
    type_chords(page, "Cmaj7 Am7 Dm7 G7")
    best = page.locator(".idea").first
    expect(best).to_have_attribute("data-symbol", "Cmaj7")
    best.hover()
    expect(page.locator(".key[data-light=stay]").first).to_be_visible()
    page.get_by_text("Guitar", exact=True).click()
    expect(page.locator("[data-fretboard]")).to_be_visible()
    page.get_by_role("heading", name="What comes next").click()
    page.keyboard.press("1")
    expect_played(page, "Cmaj7", "Am7", "Dm7", "G7", "Cmaj7")
    page.get_by_role("button", name="Clear").click()
    for _ in range(2):
        page.get_by_role("button", name="Undo").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as MIDI").click()
    markers = [message.text for message in mido.MidiFile(download.value.path()) if message.type == "marker"]
    assert markers == ["Cmaj7", "Am7", "Dm7", "G7"]


def test_a_reload_or_a_killed_server_loses_no_chord_and_tabs_do_not_mix(page, live_site):
    page.goto("/practice/")
    type_chords(page, "C F")
    other = page.context.new_page()
    other.goto("/practice/")
    type_chords(other, "Ebm")
    expect_played(page, "C", "F")
    page.reload()
    expect(page.locator("#connection")).to_have_attribute("data-state", "open")
    live_site.children("web")[0].kill()
    type_chords(page, "G7")
    type_chords(page, "Am")
    expect_played(page, "C", "F", "G7", "Am")
    expect_played(other, "Ebm")
    page.errors[:] = [error for error in page.errors if "WebSocket" not in error]


def test_later_chords_revise_earlier_names_and_any_can_be_renamed(page, keyboard):
    keyboard.play([*chord([53, 57, 60, 64]), *chord([53, 57, 59, 64], 700), *chord([52, 55, 59, 62], 1400)])
    expect_played(page, "Dm9", "G13", "Cmaj9")
    page.locator("#history .cell").first.click()
    page.get_by_label("Another name").fill("F6")
    page.keyboard.press("Enter")
    expect_played(page, "F6", "G13", "Cmaj9")
    page.get_by_role("button", name="Clear").click()
    keyboard.play([(0, PEDAL_DOWN), *chord([38, 45], 10, hold=150), *chord([53, 57, 60, 64], 800), (1500, PEDAL_UP)])
    expect_played(page, "Dm9")


def test_a_key_that_a_numeral_fixed_goes_with_it_and_a_tapped_shape_stays(page):
    page.goto("/practice/")
    type_chords(page, "ii7")
    expect(page.locator("#key")).to_have_value("C major")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#key")).to_have_value("")
    page.get_by_text("Guitar", exact=True).click()
    for string, fret in ((6, 8), (5, 10), (4, 10), (3, 9)):
        page.locator(f'[aria-label$="string {string}, fret {fret}"]').click()
    page.get_by_role("button", name="Play chord").click()
    expect_played(page, "C")
    expect(page.locator("[data-fretboard]")).to_have_attribute("data-shape", "8 10 10 9 x x")
    start_drill(page)
    for string, fret in ((5, 5), (4, 4), (3, 5)):
        page.locator(f'[aria-label$="string {string}, fret {fret}"]').click()
    page.get_by_role("button", name="Play chord").click()
    expect(page.locator(".fret[data-light=wrong]")).to_have_attribute("aria-label", "F♯3, string 4, fret 4")


def start_drill(page):
    keyboard = MidiKeyboard(page)
    page.goto("/practice/drill/?chords=ii7+V7+Imaj7")
    keyboard.plug_in()
    page.get_by_label("Lead-in").select_option("none")
    page.get_by_role("button", name="Start").click()
    page.wait_for_selector("#stage[data-state=asking]")
    return keyboard


def in_turn(*chords):
    return [event for place, pitches in enumerate(chords) for event in chord(pitches, 600 * place, hold=150)]


def test_a_repeat_and_a_bass_fifth_are_no_miss_but_showing_and_skipping_are(page):
    keyboard = start_drill(page)
    keyboard.play(in_turn([50, 53, 60], [50, 53, 60], [43, 50], [53, 59, 62], [52, 55, 57, 62]))
    expect(page.locator("#totals")).to_contain_text("3 of 3 right")
    expect(page.locator("#round-key")).to_have_text("F major")
    page.get_by_role("button", name="Show me").click()
    keyboard.play(chord([55, 58, 65]))
    expect(page.locator("#steps .step").nth(1)).to_have_attribute("aria-current", "step")
    page.get_by_role("button", name="Skip").dblclick()
    expect(page.locator("#totals")).to_contain_text("3 of 5 right")


def test_answers_played_while_the_connection_is_down_all_count(page):
    sockets, down = [], []
    page.route_web_socket(
        "**/ws/drill/", lambda socket: socket.close() if down else sockets.append(socket) or socket.connect_to_server()
    )
    keyboard = start_drill(page)
    down.append(True)
    sockets[0].close()
    keyboard.play(
        in_turn([50, 53, 60], [43, 53, 59], [48, 52, 59], [48, 52, 59], [43, 53, 58], [48, 52, 58], [41, 52, 57])
    )
    down.clear()
    expect(page.locator("#totals")).to_contain_text("6 of 6 right")


@pytest.mark.parametrize(("width", "height"), [(667, 375), (320, 568)])
def test_a_small_screen_shows_the_chord_the_verdict_and_the_keys_together(new_page, width, height):
    page = new_page(viewport={"width": width, "height": height})
    start_drill(page)
    step, verdict, keys = (page.locator(name).bounding_box() for name in (".step.asked", "#verdict", "#instrument"))
    assert step["y"] >= 0 and verdict["y"] + verdict["height"] <= keys["y"] and keys["y"] + keys["height"] <= height + 1
