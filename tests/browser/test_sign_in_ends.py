"""A page that is still open after its member has signed out in another tab."""

from playwright.sync_api import expect

from benchmarks import musician
from benchmarks.live_site import PASSWORD
from tests.conftest import CHROMIUM_FLAGS, find_chromium


def sign_in_again(page, password=PASSWORD):
    dialog = page.get_by_role("dialog", name="Sign in again")
    dialog.get_by_label("Password").fill(password)
    dialog.get_by_role("button", name="Sign in").click()
    return dialog


def test_what_was_typed_is_sent_after_signing_in_again(live_site, new_page):
    member = live_site.sign_up()
    page = new_page(member)
    page.goto("/accounts/profile/")
    page.get_by_label("About you").fill("Mostly ballads")
    member.post("/accounts/logout/")
    page.get_by_role("button", name="Save").click()
    expect(sign_in_again(page, "a guess").get_by_role("alert")).to_contain_text("not correct")
    sign_in_again(page)
    expect(page.get_by_text("Your profile is saved.")).to_be_visible()
    expect(page.get_by_label("About you")).to_have_value("Mostly ballads")
    page.errors.clear()  # The browser logs the wrong password's 400.


def test_a_scripts_request_goes_through_after_signing_in_again(live_site, new_page):
    member = live_site.sign_up()
    piece = musician.type_chords(member, "C F G C")
    page = new_page(member)
    page.goto("/accounts/delete/")
    member.post("/accounts/logout/")
    edit = """async (url) => {
      const { post } = await import("/static/js/dom.js");
      window.edited = post(url, new URLSearchParams({ action: "chord", text: "Eb7", beat: 0 }));
    }"""
    page.evaluate(edit, f"{piece}correct/")
    sign_in_again(page)
    assert "Eb7" in str(page.evaluate("window.edited"))
    page.errors.clear()  # The browser logs the 401.


def test_signing_in_from_another_tab_answers_the_question(live_site, new_page):
    member = live_site.sign_up()
    page = new_page(member)
    page.goto("/accounts/profile/")
    member.post("/accounts/logout/")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    other = page.context.new_page()
    other.goto("/accounts/login/")
    other.get_by_label("Username or email").fill(member.username)
    other.get_by_label("Password").fill(PASSWORD)
    other.get_by_role("button", name="Sign in").click()
    other.wait_for_url("/library/")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_text("Your profile is saved.")).to_be_visible()


def test_back_after_signing_out_shows_nothing_private(live_site, browser):
    member = live_site.sign_up()
    piece = musician.type_chords(member, "Title: Secret waltz\nC F G C")
    options = {"args": CHROMIUM_FLAGS, "ignore_default_args": ["--disable-back-forward-cache"]}
    with browser.browser_type.launch(executable_path=find_chromium(), **options) as caching:
        page = caching.new_page(base_url=live_site.url)
        page.context.add_cookies([{"name": "sessionid", "value": member.cookies["sessionid"], "url": member.url}])
        page.goto(piece)
        expect(page.get_by_role("heading", name="Secret waltz")).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("/")
        page.go_back(wait_until="commit")
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
