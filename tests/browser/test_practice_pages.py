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
        key = page.locator("#round-key").inner_text()
        shift = parse_symbol(key.split()[0]).root.pitch_class
        review = page.locator("#review").is_visible()
        reviews += review
        keys += [key] * (not review)
        for place, voicing in enumerate(VOICINGS[: page.locator("#steps .step").count()]):
            expect(page.locator("#steps .step").nth(place)).to_have_attribute("aria-current", "step")
            if (key, place, review) == ("F minor", 1, False):
                play([58, 62, 64, 67])
                expect(page.locator("#verdict")).to_have_text("Not quite. Missing D♭. Extra D.")
            play([pitch + shift for pitch in voicing])
        page.wait_for_function(
            "key => stage.dataset.state == 'ended' || document.getElementById('round-key').innerText != key", arg=key
        )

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
