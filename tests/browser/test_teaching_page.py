from playwright.sync_api import expect

from benchmarks.musician import chart, id_of, teach, type_chords

PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


def marked(page):
    return page.locator(".chip.passage.style")


def test_marks_follow_their_chords_outlive_back_and_count_from_one_touch(member_page):
    page = member_page
    page.goto("/styles/new/")
    page.get_by_label("Or type chords").fill("C Ab E C")
    page.get_by_role("button", name="Bar 2: Ab").click()
    expect(page.locator("#plan")).to_have_text("It will learn 1 passage.")
    page.get_by_role("button", name="Bar 3: E").click()
    page.get_by_label("Or type chords").fill("Dm G7 C Ab E C")
    expect(page.get_by_role("button", name="Bar 6: C")).to_be_visible()
    expect(marked(page)).to_have_text("A♭ E")

    page.goto("/gallery/")
    page.go_back()
    expect(marked(page)).to_have_text("A♭ E")
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_text("After any major chord")).to_contain_text("A♭ E")


def test_on_a_phone_train_and_the_answer_to_a_touch_are_on_screen(live_site, new_page):
    member = live_site.sign_up()
    piece, style = id_of(type_chords(member, chart(96))), id_of(teach(member))
    page = new_page(member, **PHONE)
    page.goto(f"/styles/new/?piece={piece}")
    expect(page.get_by_role("button", name="Bar 96:")).to_be_attached()
    expect(page.get_by_role("button", name="Train")).to_be_in_viewport()

    page.goto(f"/gallery/compare/?a={style}&piece={piece}")
    with page.expect_response(lambda response: "after=" in response.url):
        page.get_by_role("button", name="Bar 21:").tap()
    expect(page.locator("#next-chords .ideas").first).to_be_in_viewport(ratio=1)


def test_an_open_page_closes_when_its_style_is_unshared(live_site, page):
    member = live_site.sign_up()
    style = teach(member)
    face = {"name": "Pair", "signature": "Am F#m7b5", "key": "A minor"}
    member.post(f"{style}share/", face | {"visibility": "public"})
    page.goto(style)
    expect(page.get_by_text("With no style")).to_be_visible()
    member.post(f"{style}share/", face | {"visibility": "private"})
    expect(page.get_by_role("heading", name="Pair")).to_have_count(0)
    assert all("404" in error for error in page.errors)
    page.errors.clear()
