"""Playing along in Chromium. The scripted keyboard stamps its notes by the band's clock, as a steady player would."""

import re

from playwright.sync_api import expect

from benchmarks.live_site import PASSWORD
from tests.browser.midi_device import MidiKeyboard, chord

BEAT = 400  # milliseconds, at 150 bpm
DM, G, C, A = [50, 53, 57, 60], [53, 57, 59, 64], [48, 52, 55, 59], [45, 55, 61, 64]
# Hears when each pass will sound, and plays the next script against it.
ACCOMPANY = """async (scripts) => {
  const loaded = performance.getEntriesByType("resource");
  const find = (name) => loaded.find((entry) => entry.name.match(`/js/${name}\\\\.`)).name;
  const [{ Player }, { heardAt }] = await Promise.all([import(find("player")), import(find("sound"))]);
  // The clocks are compared at each note, since a starved audio thread lets them drift apart.
  window.playFrom = (script, start) => {
    const left = script.sort(([one], [other]) => one - other)[0][0] + 1000 * (start - heardAt(performance.now()));
    if (left > 0) return setTimeout(playFrom, Math.min(left, 50), script, start);
    keyboard.play([[0, script.shift()[1]]], performance.now() + left);
    if (script.length) playFrom(script, start);
  };
  const dispatch = Player.prototype.dispatchEvent;
  Player.prototype.dispatchEvent = function (event) {
    const script = event.type === "pass" && scripts[event.detail.number]?.splice(0);
    if (script?.length) playFrom(script, event.detail.at);
    return dispatch.call(this, event);
  };
}"""


def bars(*chords):
    """Each is (pitches, beats after its bar line)."""
    return [event for bar, (pitches, beat) in enumerate(chords) for event in chord(pitches, BEAT * (4 * bar + beat))]


def accompany(page, *scripts):
    page.evaluate(ACCOMPANY, scripts)
    page.get_by_role("button", name="Play", exact=True).click()


def test_each_change_is_marked_and_the_weak_bars_are_looped_with_one_touch(page):
    keyboard = MidiKeyboard(page)
    page.goto("/practice/along/?chords=Dm7+G7+Cmaj7+A7+Dm7+G7&tempo=150")
    keyboard.plug_in()
    accompany(page, bars((DM, 0), (G, -0.5), (C, -1), (A, 1), ([50, 54, 57], 0)))
    expect(page.locator("#days tbody tr")).to_contain_text("0 of 1")
    page.get_by_role("button", name="Stop").click()
    badges = page.locator("#chart .cell-badge")
    expect(badges).to_have_text(["on time", "on time", "early", "late", "wrong", "missed"])
    page.get_by_role("button", name="Loop bars").first.click()
    expect(page.locator("#chart .bar.outside").first).to_be_visible()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()


def test_a_stalled_page_changes_no_mark_and_a_clean_chorus_brings_a_new_key_and_tempo(member_page):
    page, keyboard = member_page, MidiKeyboard(member_page)
    page.goto("/practice/along/?chords=Dm7+G7+Cmaj7&tempo=150")
    keyboard.plug_in()
    page.get_by_label("Each chorus").select_option("fifths")
    page.get_by_label("Faster after").check()
    accompany(page, bars((DM, 0), (G, 0), (C, 0)))
    expect(page.locator("#chart .cell-badge").first).to_have_text("on time")
    page.evaluate("() => { for (const end = performance.now() + 1200; performance.now() < end; ); }")
    expect(page.locator("#days tbody tr")).to_contain_text("150 bpm")
    expect(page.locator("#chart .cell").first).not_to_have_attribute("data-symbol", "Dm7")
    expect(page.get_by_label("Tempo", exact=False).first).to_have_value("154")
    page.reload()
    expect(page.locator("#days tbody tr")).to_contain_text("1 of 1")


def test_a_teacher_sets_work_and_sees_a_students_chorus_until_they_withdraw(member_page, new_page, live_site):
    teacher, student = member_page, new_page(live_site.sign_up())
    teacher.goto("/practice/along/?chords=C+Dm7+G7&tempo=150&first=2")
    teacher.get_by_role("link", name="Set as an assignment").click()
    teacher.get_by_label("Title").fill("Week 1")
    teacher.get_by_role("button", name="Make the link").click()
    keyboard = MidiKeyboard(student)
    student.goto(teacher.get_by_label("The link for your students").input_value())
    student.get_by_label("Your name").fill("<b>Sam</b>")
    student.get_by_role("button", name="Agree and start").click()
    keyboard.plug_in()
    accompany(student, bars((DM, 0), (G, 1)))
    expect(student.locator("#verdict")).to_contain_text("Sent to your teacher")
    student.get_by_role("link", name="About this assignment").click()
    teacher.reload()
    expect(teacher.locator(".gradebook tbody th")).to_contain_text("<b>Sam</b>")
    expect(teacher.locator(".gradebook tbody .tries")).to_have_text(["1 of 1", "0 of 11 late"])
    student.on("dialog", lambda dialog: dialog.accept())
    student.get_by_role("button", name="Withdraw").click()
    expect(student.get_by_text("You have withdrawn")).to_be_visible()
    teacher.reload()
    expect(teacher.get_by_text("Nobody has joined yet")).to_be_visible()


def test_the_delay_that_was_measured_is_allowed_for_on_any_channel(page):
    keyboard, delay = MidiKeyboard(page), 220
    page.goto("/practice/along/?chords=Dm7+G7&tempo=150")
    keyboard.plug_in()
    page.evaluate(ACCOMPANY, [])
    page.get_by_role("button", name="Check the delay").click()
    page.get_by_role("button", name="Start the clicks").click()
    taps = [event for count in range(12) for event in chord([60], 750 * count + delay, hold=100)]
    start = float(page.wait_for_selector("#latency[data-start]").get_attribute("data-start"))
    page.evaluate("([script, start]) => playFrom(script, start)", [taps, start])
    expect(page.locator("[data-outcome]")).to_contain_text(re.compile(r"Done\. Allowing 2[0-3]\d ms for a MIDI"))
    page.get_by_role("button", name="Close").click()
    accompany(page, [(time + delay, [data[0] | 9, *data[1:]]) for time, data in bars((DM, 0), (G, 1))])
    expect(page.locator("#chart .cell-badge")).to_have_text(["on time", "late"])


def test_taps_on_the_screen_are_marked_too(page):
    page.goto("/practice/along/?chords=C&tempo=30")
    page.get_by_label("Count in").uncheck()
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_selector("#chart .cell.current")
    for key in ("C4", "E4", "G4"):
        page.get_by_role("button", name=key, exact=True).click()
    expect(page.locator("#chart .cell-badge")).to_have_text(re.compile("on time|late"))


def test_a_turned_phone_keeps_the_chart_in_view_and_an_ended_sign_in_stops_the_band(new_page, live_site):
    member = live_site.sign_up()
    page = new_page(member, viewport={"width": 375, "height": 667})
    page.goto("/practice/along/?chords=Dm7+G7&tempo=150")
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_selector("#chart .cell.current")
    page.set_viewport_size({"width": 667, "height": 375})
    page.wait_for_function("""() => {
      const box = (selector) => document.querySelector(selector).getBoundingClientRect();
      return box("#chart .bar").top >= 0 && box("#chart .bar").bottom <= box("#instrument").top;
    }""")
    member.post("/accounts/logout/")
    page.get_by_label("Password").fill(PASSWORD)
    expect(page.locator("[data-play]")).to_have_attribute("aria-label", "Play")
    page.get_by_role("button", name="Sign in", exact=True).click()
    expect(page.locator("#connection")).to_have_attribute("data-state", "open")
