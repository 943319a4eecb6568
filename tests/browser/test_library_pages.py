import re

from playwright.sync_api import expect

from tests.midi_files import AWKWARD, blocks, meta, midi


def file(name, data):
    return {"name": name, "mimeType": "audio/midi", "buffer": data}


def symbols(page):
    return page.locator("#chart .cell").evaluate_all("cells => cells.map(cell => cell.dataset.symbol)")


def test_a_batch_is_read_with_no_reload_and_a_piece_is_corrected_and_played(member_page):
    page = member_page
    song = midi(blocks("C Am F G"), [meta(0, "track_name", name="<i>Clash"), *blocks("F# F# F# F#", channel=1)])
    page.goto("/library/")
    page.set_input_files(
        "[name=files]", [file("song.mid", song), file("web.mid", (AWKWARD / "web-page.mid").read_bytes())]
    )
    expect(page.locator(".piece-row", has_text="web")).to_contain_text("it is a web page")
    expect(page.locator(".piece-row", has_text="song")).to_contain_text("4 bars")

    page.get_by_role("link", name="song").click()
    page.get_by_text("Tracks", exact=True).click()
    page.get_by_label("<i>Clash").uncheck()
    expect(page.get_by_role("button", name="Bar 2: Am, vi")).to_be_visible()
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Bar 4: G, V").click()
    page.get_by_role("button", name="Split").click()
    expect(page.locator("#chart .cell")).to_have_count(5)
    page.locator("#chart .cell").last.click()
    chord = page.get_by_role("textbox", name="Chord")
    chord.fill("G7x")
    chord.press("Enter")
    expect(page.locator("#editor-message")).to_contain_text("G7x")
    expect(chord).to_have_value("G7x")
    page.errors.clear()  # The browser logs the refusal.
    chord.fill("G7")
    chord.press("Enter")
    expect(page.get_by_role("button", name="Bar 4: G7, V7")).to_be_visible()
    page.get_by_text("Key and bars").click()
    page.get_by_label("Key").select_option("A minor")
    expect(page.get_by_role("button", name="Bar 2: Am, i")).to_be_visible()

    page.reload()
    expect(page.locator("#roll .roll-notes")).to_have_count(1)
    assert symbols(page) == ["C", "Am", "F", "G", "G7"]
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("#chart .cell.current")).to_have_attribute("data-symbol", re.compile("Am|F"))
    page.get_by_role("radio", name="Chords").check()
    page.get_by_role("button", name="Stop").click()

    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="The original").click()
    assert download.value.path().read_bytes() == song


def test_typed_chords_are_renamed_and_deleted_on_a_phone(new_page, live_site):
    page = new_page(live_site.sign_up(), viewport={"width": 375, "height": 700}, has_touch=True)
    page.goto("/library/")
    page.get_by_role("textbox", name="Chords").fill("| Dm7b5 G7b9 | Cm6 |")
    page.get_by_role("button", name="Add to library").tap()
    page.get_by_role("button", name="Bar 2: Cm6").tap()
    expect(page.get_by_role("textbox", name="Chord")).to_have_value("Cm6")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.get_by_text("More", exact=True).tap()
    page.get_by_role("button", name="Rename").tap()
    page.get_by_label("Title").fill("Minor cadence")
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_role("heading", level=1)).to_have_text("Minor cadence")

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_text("More", exact=True).tap()
    page.get_by_role("button", name="Delete").tap()
    expect(page.get_by_text("No pieces yet")).to_be_visible()


def add_typed(page, text, title=""):
    page.goto("/library/")
    page.get_by_role("textbox", name="Chords").fill(text)
    page.get_by_label("Title").fill(title)
    page.get_by_role("button", name="Add to library").click()
    expect(page.locator("#chart .cell").first).to_be_visible()


def test_slow_and_failed_saves_lose_no_typing_and_show_what_is_stored(member_page):
    page, waiting = member_page, []
    add_typed(page, "C Am F G Em Dm")
    page.route("**/correct/", lambda route: waiting.append(route))
    chord = page.get_by_role("textbox", name="Chord")
    page.get_by_role("button", name="Bar 1").click()
    with page.expect_request("**/correct/"):
        chord.fill("C7")
        chord.press("Enter")
    page.get_by_role("button", name="Bar 2").click()
    chord.fill("A7")
    waiting.pop().continue_()
    expect(page.get_by_role("button", name="Bar 1: C7")).to_be_visible()
    expect(chord).to_have_value("A7")

    page.get_by_text("Key and bars").click()
    page.unroute("**/correct/")
    page.route("**/correct/", lambda route: route.abort())
    page.get_by_label("Key").select_option("A minor")
    expect(page.get_by_label("Key")).to_have_value("")
    page.unroute("**/correct/")
    page.errors.clear()  # The browser logs the lost request.

    page.get_by_role("button", name="Bar 4").click()
    page.get_by_role("button", name="Merge").dblclick()
    expect(page.get_by_role("button", name="Bar 5: G")).to_be_visible()
    expect(page.locator("#piece")).to_have_attribute("aria-busy", "false")
    assert symbols(page) == ["C7", "Am", "F", "G", "G", "Dm"]


def test_a_dropped_folder_adds_its_music_and_the_files_beside_it(member_page, tmp_path):
    page = member_page
    (tmp_path / "gig" / "set two").mkdir(parents=True)
    for name in ("gig/one.mid", "gig/set two/two.MID", "gig/cover.jpg", "gig/._one.mid", "beside.mid"):
        (tmp_path / name).write_bytes(midi(blocks("C G")))
    page.goto("/library/")
    data = {"items": [], "files": [str(tmp_path / "gig"), str(tmp_path / "beside.mid")], "dragOperationsMask": 1}
    mouse = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        mouse.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})
    expect(page.locator(".piece-title")).to_have_text(["two", "one", "beside"])

    page.get_by_label("Choose two").check()
    page.get_by_label("Choose beside").check()
    page.get_by_role("button", name="Teach a style from these").click()
    expect(page).to_have_url(re.compile(r"\?piece=\d+&piece=\d+$"))


def test_renaming_a_section_renames_its_repeats(member_page):
    page = member_page
    add_typed(page, "Part A:\n| C | G |\nPart B:\n| F | G |\nPart A:\n| C | G |")
    page.get_by_role("button", name="Rename or move Part A").first.click()
    page.keyboard.type("Verse")
    page.get_by_role("dialog").get_by_label("from bar").nth(1).fill("4")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".section-name")).to_have_text(["Verse", "Part B", "Verse"])
    expect(page.locator(".section-head + .bar").nth(1)).to_have_attribute("data-number", "4")


def test_back_from_teaching_brings_the_chosen_pieces_again(member_page):
    page = member_page
    page.goto("/library/")
    page.fill("[name=text]", "C Ab E C")
    page.get_by_role("button", name="Add to library").click()
    page.wait_for_url(re.compile(r"/library/\d+/"))
    page.goto("/library/")
    page.locator(".piece-choice input").check()
    page.get_by_role("button", name="Teach a style from these").click()
    expect(page.locator("#plan")).to_have_text("It will learn all these chords as one passage.")
    page.go_back()
    expect(page.locator(".piece-choice input")).to_be_checked()
