"""From a visitor to a MIDI file on their disk, against a real `serve`."""

import mido
from playwright.sync_api import expect

from benchmarks.live_site import PASSWORD
from generation.ml.recognition.files import analyze_file
from generation.music.chords import merge_repeats
from generation.music.symbols import parse_symbol
from tests.midi_files import blocks, midi


def symbols(page):
    return page.locator("#chart .cell").evaluate_all("cells => cells.map(cell => cell.dataset.symbol)")


def test_a_visitor_signs_up_uploads_generates_listens_and_downloads(page):
    page.goto("/")
    page.get_by_role("navigation", name="Account").get_by_role("link", name="Sign up").click()
    page.get_by_label("Username").fill("nina")
    page.get_by_label("Email").fill("nina@example.org")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name="Create my account").click()

    expect(page.get_by_role("heading", name="No pieces yet")).to_be_visible()
    page.wait_for_load_state()
    song = midi(blocks("Eb Cm Ab Bb7 Eb Ab Bb7 Eb"))
    page.set_input_files("[name=files]", {"name": "ballad.mid", "mimeType": "audio/midi", "buffer": song})
    expect(page.get_by_role("button", name="Bar 4: Bb7, V7")).to_be_visible()

    page.get_by_role("link", name="Continue or rework").click()
    page.get_by_role("spinbutton", name="Bars", exact=True).fill("4")
    page.get_by_role("button", name="Continue it").dblclick()
    expect(page.locator("#chart .bar")).to_have_count(4)
    expect(page.locator("#take-key")).to_have_text("E♭ major")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#chart .bar").nth(1).locator(".current")).to_have_count(1)

    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="MIDI").first.click()
    file = mido.MidiFile(download.value.path())
    assert {sum(message.time for message in track) for track in file.tracks} == {16 * file.ticks_per_beat}
    read_back = analyze_file(download.value.path().read_bytes(), "take.mid")
    shown = merge_repeats(map(parse_symbol, symbols(page)))
    assert read_back.progression.merged().chords == shown

    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("link", name="After ballad")).to_have_count(1)
