from playwright.sync_api import expect

TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True}


def test_a_teacher_sends_one_link_that_a_student_drills_by_touch_until_it_is_withdrawn(member_page, new_page):
    teacher = member_page
    teacher.goto("/library/")
    teacher.locator("textarea[name=text]").fill("Eb | Cm7 | Fm7 Bb7 | Eb")
    teacher.locator("form[action='/library/type/'] button").click()
    teacher.get_by_role("link", name="Share").click()
    teacher.get_by_label("Title").fill("Week 3")
    teacher.get_by_role("button", name="Make a link").click()
    link = teacher.get_by_role("link", name="Open it").get_attribute("href")

    student = new_page(**TABLET)
    student.add_init_script("delete Navigator.prototype.requestMIDIAccess")
    student.goto(link)
    expect(student.get_by_role("heading", name="Week 3")).to_be_visible()
    expect(student.locator(".voicing[data-symbol=Bb7]")).to_contain_text("V7")
    expect(student.locator(".voicing[data-symbol=Fm7] .notes")).to_contain_text("A♭")
    student.locator(".voicing").first.tap()
    assert student.evaluate("document.documentElement.scrollWidth <= innerWidth")

    student.get_by_role("link", name="Drill it in 12 keys").tap()
    expect(student.get_by_text("This browser cannot hear a MIDI keyboard")).to_be_visible()
    student.get_by_label("Lead-in").select_option("none")
    student.get_by_role("button", name="Start").tap()
    expect(student.locator("#round-key")).to_have_text("E♭ major")
    for name in ("E♭4", "G4", "B♭4"):
        key = student.get_by_role("button", name=name, exact=True)
        # Near its front edge, where no black key covers it.
        key.tap(position={"x": 8, "y": key.bounding_box()["height"] - 8})
    student.get_by_role("button", name="Play chord").tap()
    expect(student.locator("#verdict")).to_have_attribute("data-outcome", "right")
    expect(student.locator("#heat td.played")).to_have_count(1)

    teacher.on("dialog", lambda dialog: dialog.accept())
    teacher.get_by_role("button", name="Stop sharing").click()
    expect(student.get_by_role("heading", name="This drill has closed")).to_be_visible()
    assert student.request.get(link).status == 404
