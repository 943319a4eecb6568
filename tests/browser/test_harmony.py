from playwright.sync_api import expect

from tests.harmony.tunes import AMAZING_GRACE, TWINKLE, notes
from tests.midi_files import meta, midi, note


def bars(page, chart="#chart"):
    script = "bars => bars.map(bar => [...bar.querySelectorAll('.cell')].map(cell => cell.dataset.symbol).join(' '))"
    return page.locator(f"{chart} .bar").evaluate_all(script)


def type_over_first_chord(page, symbol):
    page.locator("#chart .cell").first.click()
    page.get_by_role("textbox", name="Chord").fill(symbol)
    page.keyboard.press("Enter")
    expect(page.locator("#chart .cell").first).to_have_attribute("data-symbol", symbol)


def test_a_songwriter_harmonises_a_tune_mends_a_clash_and_tries_a_move(member_page):
    page = member_page
    page.goto("/library/")
    played = [event for each in notes(TWINKLE) for event in note(4 + each.start, each.beats, each.pitch)]
    tune = midi([meta(0, "time_signature", numerator=4, denominator=4), *played])
    page.set_input_files("[name=files]", {"name": "star.mid", "mimeType": "audio/midi", "buffer": tune})
    page.locator("a[href^='/harmony/pieces/']").first.click()
    page.get_by_role("button", name="Write takes").click()
    expect(page.locator("#takes button")).to_have_count(4)
    expect(page.locator("#chart .bar")).to_have_count(12)

    type_over_first_chord(page, "B")
    expect(page.locator("#chart .cell").first.locator(".clash-note")).to_have_text("C")
    expect(page.locator("#chord-clash")).to_have_text("The melody holds C, a semitone from this chord's B.")
    page.locator("#alternatives button").first.click()
    expect(page.locator(".clash-note")).to_have_count(0)

    type_over_first_chord(page, "C")
    page.get_by_text("Moves for this chord").click()
    expect(page.locator("#chord-moves [data-move=tensions]").first).to_be_visible()
    page.get_by_role("button", name="Close").click()

    before = bars(page)
    page.locator("#reharmonise-panel summary").click()
    page.get_by_role("button", name="Add tensions").click()
    offer = page.locator("#move-places li[data-move]").first
    offer.get_by_role("button", name="After").click()
    expect(offer.get_by_role("button", name="After")).to_have_attribute("aria-pressed", "true")
    offer.get_by_role("button", name="Use").dblclick()
    expect(page.locator("#toasts")).to_contain_text("becomes")
    tense = bars(page)
    assert sum(old != new for old, new in zip(before, tense, strict=True)) in (1, 2)

    page.get_by_label("How far from these chords").fill("100")
    page.get_by_role("button", name="Reharmonise the free bars").click()
    expect(page.locator("#compare [data-chart=after] .bar")).to_have_count(12)
    assert bars(page, "[data-chart=before]") == tense != bars(page, "[data-chart=after]") == bars(page)
    for side in ("before", "after"):
        page.locator(f"[data-side={side}]").click()
        expect(page.locator("#compare [aria-pressed=true][data-side]")).to_have_attribute("data-side", side)


def test_a_waltz_with_a_pickup_and_a_long_name_is_laid_out_whole_and_leads_back_to_harmonise(member_page):
    page = member_page
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("/library/")
    tune = midi([event for each in notes(AMAZING_GRACE) for event in note(each.start, each.beats, each.pitch)])
    name = "Amazing Grace, the slow version for Sunday.mid"
    page.set_input_files("[name=files]", {"name": name, "mimeType": "audio/midi", "buffer": tune})
    page.locator("a[href^='/harmony/pieces/']").first.click()
    page.get_by_role("button", name="Write takes").click()
    expect(page.locator("#marking")).to_have_text("17 bars of 3/4")
    assert page.get_by_label("Title").evaluate("title => title.scrollWidth <= title.clientWidth + 1")
    pickup, first = (page.locator("#chart .bar").nth(bar).bounding_box() for bar in (0, 1))
    assert first["x"] == pickup["x"] and first["y"] > pickup["y"]
    page.get_by_role("link", name="Harmonise or reharmonise it again").click()
    expect(page.get_by_role("button", name="Write takes")).to_be_visible()
