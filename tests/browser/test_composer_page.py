import re

import mido
from playwright.sync_api import expect

from tests.midi_files import blocks, midi


def bars(page):
    script = "bars => bars.map(bar => [...bar.querySelectorAll('.cell')].map(cell => cell.dataset.symbol).join(' '))"
    return page.locator("#chart .bar").evaluate_all(script)


def download_midi(page):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="MIDI").click()
    return download.value.suggested_filename, mido.MidiFile(download.value.path())


def test_a_producer_reworks_an_uploaded_loop_while_it_plays_and_takes_it_to_a_daw(member_page):
    page = member_page
    page.goto("/library/")
    loop = midi(blocks("C Am F G C Am F G"), tempo=120)
    page.set_input_files("[name=files]", {"name": "loop.mid", "mimeType": "audio/midi", "buffer": loop})
    expect(page.locator("#chart .bar")).to_have_count(8)
    page.get_by_role("link", name="Continue or rework").click()
    page.get_by_role("button", name="Rework it").click()

    page.get_by_role("button", name="Bar 3: F, IV").click()
    expect(page.locator("#alternatives button")).to_have_count(8)
    page.get_by_role("textbox", name="Chord").fill("Dm7")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Bar 3: Dm7, ii7")).to_be_focused()
    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Lock bar 1").click()
    page.get_by_role("button", name="Lock bar 4").click(modifiers=["Shift"])
    page.locator("#take-settings").get_by_role("group", name="Energy").get_by_label("High").check()
    page.get_by_role("button", name="Regenerate 4 free bars").click()
    expect(page.locator("#chart")).to_have_attribute("aria-busy", "false")

    written = bars(page)
    assert written[:4] == ["C", "Am", "Dm7", "G"] and written[4:] != ["C", "Am", "F", "G"]
    expect(page.locator("#editor")).to_have_attribute("data-playing", "true")
    expect(page.locator("#chart .cell.current")).to_have_count(1)

    name, file = download_midi(page)
    conductor = {message.type: message for message in file.tracks[0]}
    assert (name, conductor["set_tempo"].tempo, conductor["key_signature"].key) == ("loop - take 1.mid", 500_000, "C")
    assert [message.text for message in file.tracks[0] if message.type == "marker"] == " ".join(written).split()
    assert {sum(message.time for message in track) for track in file.tracks} == {32 * file.ticks_per_beat}

    page.reload()
    expect(page.locator(".bar.locked")).to_have_count(4)
    assert bars(page) == written


def test_words_fill_the_form_and_takes_are_edited_from_the_keyboard(member_page):
    page = member_page
    page.goto("/compose/")
    words = page.get_by_label("Say what you want")
    words.fill("a waltz like Satie")
    expect(page.locator("#understood")).to_contain_text("Not used: Satie")
    expect(page.get_by_label("Meter")).to_have_value("3/4")
    words.fill("6 bars, high energy, fairly complex, D major")
    words.press("Enter")
    expect(page.locator("#takes button")).to_have_count(4)
    expect(page.locator("#marking")).to_have_text("6 bars of 4/4")
    expect(page).to_have_url(re.compile(r"/compose/\d+/$"))

    page.get_by_role("button", name="Take 2").click()
    expect(page.get_by_role("button", name="Take 2")).to_have_attribute("aria-pressed", "true")
    original = bars(page)
    page.locator("#chart .cell").first.click()
    page.keyboard.press("Enter")
    page.keyboard.type("Q7\n")
    expect(page.locator("#chord-message")).to_contain_text("Q is not a note")
    expect(page.get_by_role("textbox", name="Chord")).to_have_value("Q7")
    page.errors.clear()  # The browser logs the refusal.
    page.get_by_role("textbox", name="Chord").fill("bVI")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Bar 1: Bb, bVI")).to_be_focused()
    for key in "+v":
        page.keyboard.press(key)
    expect(page.locator("#take-key")).to_have_text("E♭ major")
    expect(page.get_by_label("Title")).to_have_value("Pop in Eb major")
    expect(page.get_by_label("Voicing")).to_have_value("0")
    for _ in range(3):
        page.keyboard.press("Control+z")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert bars(page) == original

    page.get_by_role("button", name="Save to library").click()
    page.get_by_role("link", name="Open the piece").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Pop in D major")
    expect(page.locator("#chart .bar")).to_have_count(len(original))
    assert bars(page) == original
    page.goto("/compose/history/")
    page.get_by_role("link", name="Pop in D major", exact=True).first.click()
    expect(page.get_by_label("Say what you want")).to_have_value(re.compile("6 bars"))


def test_a_visitor_shapes_a_song_by_its_sections(page):
    page.goto("/compose/")
    page.get_by_label("Genre").select_option("soul")
    expect(page.get_by_label("Groove").first).to_have_value("soul")
    page.get_by_label("Say what you want").fill("verse:4, chorus:4, verse:4 in G")
    page.keyboard.press("Enter")
    strip = page.locator("#sections button")
    expect(strip).to_have_text(["Verse", "Chorus", "Verse"])
    expect(page.get_by_label("Title")).to_have_value("Soul song in G major")

    page.locator("#chart .bar").nth(8).locator(".cell").first.click()
    page.get_by_role("textbox", name="Chord").fill("Bm7 E7")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Bar 9: Bm7")).to_have_attribute("aria-pressed", "true")
    assert bars(page)[0].startswith("Bm7")

    strip.nth(1).click()
    page.get_by_role("button", name="Duplicate").click()
    page.get_by_role("button", name="Move later").click()
    page.get_by_role("button", name="This section up a semitone").click()
    expect(page.locator(".key-change")).to_have_text("A♭ major")
    page.keyboard.press("Space")
    expect(page.locator("#editor")).to_have_attribute("data-playing", "true")
    page.get_by_role("button", name="Add a section").click()
    page.get_by_label("New section").fill("Outro")
    page.keyboard.press("Enter")
    expect(strip).to_have_text(["Verse", "Chorus", "Verse", "Chorus", "Outro"])
    expect(page.locator(".key-change")).to_have_count(1)

    written = bars(page)
    page.reload()
    expect(strip).to_have_count(5)
    assert bars(page) == written
    page.emulate_media(media="print")
    expect(page.locator("#prompt, .bar-lock").locator("visible=true")).to_have_count(0)


def test_keys_act_on_the_bar_that_was_chosen_and_only_from_the_chart(member_page):
    page = member_page
    page.goto("/compose/?words=4 bars, low energy, low complexity, 1 take&seed=1")
    page.get_by_role("button", name="Generate").click()
    page.locator("#chart .cell").first.click()
    page.get_by_role("textbox", name="Chord").fill("F#7")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Longer").click()
    page.get_by_role("button", name="Bar 2: F#7").click()
    page.keyboard.press("l")
    expect(page.get_by_role("button", name="Lock bar 2")).to_have_attribute("aria-pressed", "true")
    written = bars(page)
    page.locator("#take-settings").get_by_role("group", name="Energy").get_by_label("High").check()
    page.keyboard.press("Backspace")

    page.get_by_role("link", name="History").click()
    expect(page.get_by_text("4 bars, edited")).to_be_visible()
    page.go_back()
    expect(page.locator(".bar.locked")).to_have_count(1)
    assert bars(page) == written
