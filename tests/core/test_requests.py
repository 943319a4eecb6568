"""What holds for every request, whichever view it reaches."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

JSON = {"Accept": "application/json"}


def test_no_page_is_stored(alice, client_for):
    assert "no-store" in client_for(alice).get("/library/")["Cache-Control"]


@pytest.mark.parametrize("headers", [JSON, {"HX-Request": "true"}])
def test_a_script_that_is_signed_out_gets_401(client_for, headers):
    assert client_for(None).post("/library/1/correct/", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("referer", "back"), [("http://testserver/styles/3/", "/styles/3/"), ("http://example.org/", "/styles/3/like/")]
)
def test_a_form_that_is_signed_out_leads_back_to_its_own_page_on_this_site(client_for, referer, back):
    assert client_for(None).post("/styles/3/like/", headers={"Referer": referer}).url.endswith(f"?next={back}")


def test_a_browser_at_an_address_for_forms_is_led_to_the_page_above(alice, client_for):
    assert client_for(alice).get("/library/type/?page=2").url == "/library/?page=2"
    assert client_for(alice).get("/accounts/export/", follow=True).status_code == 200
    assert client_for(alice).get("/library/type/", headers=JSON).status_code == 405


def test_too_much_at_once_names_the_limit(alice, client_for):
    files = [SimpleUploadedFile("a.txt", b"C")] * 201
    assert "200 files" in client_for(alice).post("/library/upload/", {"files": files}).text
    assert "2.5 MB of text" in client_for(alice).post("/library/type/", {"text": "C " * 1_500_000}).text


def test_a_line_break_counts_once(alice, client_for):
    client_for(alice).post("/accounts/profile/", {"bio": "a\r\n" * 249 + "bc"})
    alice.refresh_from_db()
    assert alice.bio == "a\n" * 249 + "bc"
