"""The player in a real browser, with the real samples."""

from itertools import pairwise

from playwright.sync_api import expect

from benchmarks.first_visit import LISTENER
from benchmarks.live_site import wait_for


def test_a_press_of_play_before_the_script_has_loaded_is_kept(page):
    held = []
    page.add_init_script(LISTENER)
    page.route("**/js/player.js", lambda route: held.append(route))
    page.goto("/", wait_until="commit")
    play = page.locator("[data-play]").first
    play.click()
    expect(play).to_have_attribute("aria-busy", "true")
    wait_for(lambda: page.wait_for_timeout(20) or held, "the script to be asked for")
    assert page.evaluate("heard") == []
    held[0].continue_()
    expect(play).to_have_attribute("aria-label", "Stop")
    wait_for(lambda: page.evaluate("heard.some(({ peak }) => peak > 0.05)"), "a sound")


def test_a_score_loops_chosen_bars_slowly_with_a_part_muted(page):
    page.goto("/")
    figure = page.locator("[data-score]").first
    expect(figure.locator("[data-play]")).to_have_attribute("data-play", "ready")
    figure.evaluate("""async (figure) => {
        window.player = (await import("/static/js/score.js")).mountScore(figure).player;
        window.passes = [];
        player.addEventListener("pass", ({ detail: { from, to, at, rate } }) => passes.push({ from, to, at, rate }));
    }""")
    figure.locator("summary").click()
    figure.get_by_label("Speed").fill("80")
    figure.get_by_label("From bar").fill("3")
    figure.get_by_label("To bar").fill("3")
    figure.locator("[name=hear_bass]").uncheck()
    expect(figure.locator("summary")).to_have_text("80%, bar 3")
    expect(figure.locator("[data-loop]")).to_have_attribute("aria-pressed", "true")

    figure.locator("[data-play]").click()
    wait_for(lambda: page.evaluate("passes.length > 1"), "a second time round")
    passes, bar = page.evaluate("[passes, player.score.bars[2]]")
    assert {(each["from"], each["to"], each["rate"]) for each in passes} == {(bar["start"], bar["end"], 0.8)}
    assert all(abs(b["at"] - a["at"] - (bar["end"] - bar["start"]) / 0.8) < 1e-6 for a, b in pairwise(passes))
    expect(figure.locator(".bar").nth(2).locator(".cell.current")).to_have_count(1)
    assert page.evaluate("['bass', 'drums'].map((part) => player.mixer.channel(part).node.gain.value > 0)") == [
        False,
        True,
    ]
