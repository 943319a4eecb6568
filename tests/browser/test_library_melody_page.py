import re

from playwright.sync_api import expect

from benchmarks.live_site import PASSWORD
from tests.browser.midi_device import MidiKeyboard

# Keys are stamped against the player's own clock, so a slow page cannot move them.
PLAY = """async (notes) => {
  const { Player } = await import("/static/js/player.js");
  const { locate } = Player.prototype;
  const place = await new Promise((found) => {
    Player.prototype.locate = function (time) {
      const answer = locate.call(this, time);
      if (answer) found({ time, seconds: answer.seconds - answer.pass.from });
      return answer;
    };
  });
  Player.prototype.locate = function (time) {
    const answer = locate.call(this, time);
    return answer && { ...answer, seconds: answer.pass.from + place.seconds + (time - place.time) / 1000 };
  };
  const script = notes.flatMap(([beat, beats, pitch]) => [
    [250 * beat, [0x90, pitch, 80]],
    [250 * (beat + beats), [0x80, pitch, 0]],
  ]);
  await keyboard.play(script, place.time - 1000 * place.seconds);
}"""


def notes(page):
    script = "nodes => nodes.map(node => [Number(node.dataset.beat), node.textContent]).sort((a, b) => a[0] - b[0])"
    return page.locator(".grid-note").evaluate_all(script)


def open_recorder(page):
    keys = MidiKeyboard(page)
    page.goto("/library/")
    page.get_by_role("link", name="Record a melody").click()
    keys.plug_in()
    page.get_by_label("Tempo").fill("240")
    page.get_by_label("Title").fill("Hook")


def test_a_melody_is_recorded_to_a_click_with_its_pickup_and_saved(member_page):
    page = member_page
    open_recorder(page)
    page.get_by_role("button", name="Record").click()
    page.evaluate(PLAY, [[-0.97, 0.9, 67], [0.04, 1.4, 72], [1.47, 0.5, 74], [2.02, 1.9, 76], [4, 2, 72]])
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(page.locator("#standing")).to_have_text("Saved")
    assert notes(page) == [[-1, "G4"], [0, "C5"], [1.5, "D5"], [2, "E5"], [4, "C5"]]
    expect(page.get_by_role("combobox", name="Pickup")).to_have_value("1")
    expect(page.get_by_role("link", name="Harmonise")).to_have_attribute("href", re.compile(r"/harmony/pieces/\d+/"))

    page.reload()
    page.get_by_role("combobox", name="Pickup").select_option("None")
    expect(page.locator(".grid-bar.before")).to_have_count(1)
    expect(page.locator("#standing")).to_have_text("Saved")
    page.get_by_role("link", name="Done").click()
    expect(page.locator("#marking")).to_have_text("C major · 4/4 · 240 bpm · 2 bars")
    expect(page.get_by_role("link", name="Harmonise")).to_be_visible()


def test_a_recording_survives_a_lost_connection_and_a_reload(member_page):
    page = member_page
    open_recorder(page)
    page.route("**/library/melody/*/", lambda route: route.abort())
    page.get_by_role("button", name="Record").click()
    page.evaluate(PLAY, [[0, 1, 60], [1, 1, 62]])
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("kept in this browser")
    page.unroute("**/library/melody/*/")
    page.reload()
    expect(page).to_have_url(re.compile(r"/library/\d+/melody/"))
    assert notes(page) == [[0, "C4"], [1, "D4"]]
    assert page.evaluate("localStorage.length") == 0
    page.get_by_role("link", name="Done").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Hook")
    page.errors.clear()  # The browser logs the lost request.


def test_notes_are_added_moved_and_deleted_by_touch(new_page, live_site):
    page = new_page(live_site.sign_up(), viewport={"width": 375, "height": 740}, has_touch=True)
    page.goto("/library/")
    page.get_by_role("textbox", name="Chords").fill("| C | G |")
    page.get_by_role("button", name="Add to library").tap()
    page.get_by_text("Melody", exact=True).first.tap()
    page.get_by_role("link", name="Edit or record it").tap()

    def place(beat, name):
        bar = page.get_by_role("button", name="From bar 1").bounding_box()
        row = page.locator(".grid-names span", has_text=re.compile(f"^{name}$")).bounding_box()
        return bar["x"] + (beat + 0.2) * bar["width"] / 4, row["y"] + row["height"] / 2

    for beat, name in ((0, "G4"), (1, "A4")):
        page.touchscreen.tap(*place(beat, name))
    page.get_by_role("button", name="Higher").tap()
    assert notes(page) == [[0, "G4"], [1, "B♭4"]]

    fingers = page.context.new_cdp_session(page)
    for kind, points in (("Start", [place(0, "G4")]), ("Move", [place(0.5, "F4")]), ("End", [])):
        touches = [{"x": x, "y": y} for x, y in points]
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    expect(page.locator(".grid-note", has_text="F4")).to_have_attribute("data-beat", "0.5")
    page.locator(".grid-note", has_text="B♭4").tap()
    page.get_by_role("button", name="Delete").tap()
    expect(page.locator("#standing")).to_have_text("Saved")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.reload()
    expect(page.locator(".grid-note")).to_have_count(1)
    assert notes(page) == [[0.5, "F4"]]

    page.get_by_role("button", name="From bar 2").tap()
    page.get_by_role("button", name="Record").tap()
    expect(page.locator("#count")).to_have_text("Recording")
    page.locator("#keys").get_by_label("E5", exact=True).tap(position={"x": 10, "y": 55})
    page.get_by_role("button", name="Stop", exact=True).tap()
    expect(page.locator("#standing")).to_have_text("Saved")
    assert [name for _, name in notes(page)] == ["F4", "E5"]


def test_notes_outlast_an_ended_sign_in(member_page):
    page = member_page
    page.goto("/library/melody/")
    expect(page.locator(".grid-bar").first).to_be_attached()
    page.context.clear_cookies(name="sessionid")
    page.locator("#grid").click(position={"x": 200, "y": 100})
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#standing")).to_have_text("Saved")
    page.reload()
    expect(page.locator(".grid-note")).to_have_count(1)
    page.errors.clear()  # The browser logs the 401.
