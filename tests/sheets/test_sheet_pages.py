import re

from playwright.sync_api import expect

from benchmarks.musician import id_of, type_chords

BAR = "Dm7 G7(b9)"
TUNE = "Melody: " + "| D4:1/2 F4:1/2 A5:1/2 C5:1/2 B4:1/3 Ab4:1/3 F4:1/3 G3 " * 4 + "|"


def thirty_two_bars():
    """With nothing to fold, high and low notes, and four section names."""
    rows = [f"| {root}maj7 | {BAR} | Em7b5 | A7 |\n{TUNE}" for root in ("C", "F", "Bb", "Eb", "Ab", "Db", "G", "D")]
    return "Title: <b>Long</b> Way\nKey: C\n" + "\n".join(
        f"[{name}]\n{a}\n{b}" for name, a, b in zip("ABCD", rows[::2], rows[1::2], strict=True)
    )


def pages_of(pdf):
    return len(re.findall(rb"/Type\s*/Page\b", pdf))


def test_thirty_two_bars_print_on_one_page_for_each_player(new_page, live_site):
    member = live_site.sign_up()
    page = new_page(member)
    page.goto(f"/sheet/?piece={id_of(type_chords(member, thirty_two_bars()))}")
    expect(page.locator(".measure")).to_have_count(32)
    expect(page.locator(".lead-sheet-title")).to_have_text("<b>Long</b> Way")
    page.get_by_label("Written for").select_option("b-flat")
    page.get_by_label("Under the staff").select_option("numerals")
    expect(page.locator(".harm.below")).to_have_count(40)
    page.reload()
    expect(page.locator(".harm.above").first).to_have_text("Dmaj7")
    expect(page.get_by_label("Capo")).to_be_disabled()
    assert [pages_of(page.pdf(format=paper)) for paper in ("A4", "Letter")] == [1, 1]


def test_a_phones_short_lines_print_in_two_columns(new_page, live_site):
    member = live_site.sign_up()
    page = new_page(member, viewport={"width": 390, "height": 800})
    page.goto(type_chords(member, thirty_two_bars()))
    page.locator("[name=view][value=sheet]").check()
    expect(page.locator("[data-width=phone] .measure")).to_have_count(32)
    assert pages_of(page.pdf(format="A4")) == 2  # of one crowded bar to a line


def test_the_piece_page_follows_playback_and_edits_and_prints_the_sheet_alone(new_page, live_site):
    member = live_site.sign_up()
    page = new_page(member, viewport={"width": 390, "height": 800})
    page.goto(type_chords(member, "Tempo: 240\n|: C | Am | F | G :|\n| D |"))
    page.locator("[name=view][value=sheet]").check()
    bars = page.locator("#lead-sheet .measure")
    expect(bars).to_have_count(5)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.evaluate("""() => {
      window.heard = [];
      const bars = [...document.querySelectorAll("#lead-sheet .measure")];
      new MutationObserver(() => heard.push(bars.findIndex((bar) => bar.ariaCurrent))).observe(
        document.getElementById("lead-sheet"), { subtree: true, attributeFilter: ["aria-current"] });
    }""")
    bars.nth(3).click()
    page.wait_for_function("() => heard.includes(-1)")
    heard = page.evaluate("heard")
    played = iter([3, 0, 1, 2, 3, 4, -1])  # A busy machine may skip a frame, but never goes out of order.
    assert len(heard) > 2 and all(bar in played for bar in heard)

    page.locator("[name=view]").first.check()
    page.get_by_role("button", name="Bar 9: D").click()
    page.get_by_role("textbox", name="Chord").fill("E7")
    page.get_by_role("textbox", name="Chord").press("Enter")
    expect(page.get_by_role("button", name="Bar 9: E7")).to_be_visible()
    page.locator("[name=view][value=sheet]").check()
    expect(page.locator(".harm.above").last).to_have_text("E7")
    page.emulate_media(media="print")
    expect(page.locator("h1")).to_be_hidden()
    expect(page.locator(".lead-sheet-title")).to_be_visible()
