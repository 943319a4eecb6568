import re
import socket
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from accounts.models import Mail, User
from accounts.outbox import MAX_TRIES, send_due_mail
from benchmarks.live_site import PASSWORD, free_port
from generation.archive import leaving
from generation.core import limits
from generation.core.models import Job, Worker
from generation.library.models import Piece

NEW_PASSWORD = "a tritone from home"


def sign_up(client, name):
    form = {"username": name, "email": f"{name}@example.org", "password1": PASSWORD, "password2": PASSWORD}
    return client.post("/accounts/signup/", form)


def signs_in(client, login, password):
    return client.post("/accounts/login/", {"login": login, "password": password}).status_code == 302


def mailed_link(mailoutbox, address):
    send_due_mail()
    assert mailoutbox[-1].to == [address]
    return re.search(r"http://\S+", mailoutbox[-1].body)[0]


def piece_with_file(member, content=b"MThd"):
    return Piece.objects.create(owner=member, original=ContentFile(content, "../song.mid"))


@pytest.fixture
def one_minute(monkeypatch):
    """Rate limits are counted by the minute, which must not turn during a test."""
    monkeypatch.setattr(limits, "time", lambda: 60_000)


def test_a_visitor_signs_up_out_and_in_again_by_name_or_address(client, make_member, client_for):
    assert sign_up(client, "dora").url == "/library/"
    client.post("/accounts/logout/")
    assert client.get("/accounts/profile/").status_code == 302
    assert signs_in(client_for(None), "Dora", PASSWORD)
    assert signs_in(client_for(None), "dora@example.org", PASSWORD)
    assert not signs_in(client_for(None), "dora", NEW_PASSWORD)


def test_changing_the_password_signs_out_other_browsers(alice, client_for):
    here, there = client_for(alice), client_for(alice)
    form = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    here.post("/accounts/password/change/", form)
    assert [client.get("/accounts/profile/").status_code for client in (here, there)] == [200, 302]


def test_a_forgotten_password_is_reset_by_mail(alice, client, client_for, mailoutbox):
    for _ in range(8):
        signs_in(client_for(None), "alice", "a guess")
    client.post("/accounts/password/reset/", {"email": alice.email})
    link = mailed_link(mailoutbox, alice.email)
    client.post(client.get(link).url, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})
    assert signs_in(client_for(None), "alice", NEW_PASSWORD)
    assert "no longer works" in client_for(None).get(link, follow=True).text
    assert "testserver" not in mailoutbox[0].body.replace(link, "")


@pytest.mark.parametrize("name", [".", "..", "_-"])
def test_a_username_needs_a_letter_or_digit(client, make_member, name):
    form = {"username": name, "email": "dot@example.org", "password1": PASSWORD, "password2": PASSWORD}
    assert "needs a letter" in client.post("/accounts/signup/", form).text


def test_an_address_changes_only_by_password_and_link_and_gets_no_reset_before(
    client, make_member, client_for, mailoutbox
):
    def reset_goes_to():
        send_due_mail()
        mailoutbox.clear()
        for address in ("dora@example.org", "dorra@example.org"):
            client_for(None).post("/accounts/password/reset/", {"email": address})
        send_due_mail()
        return [mail.to[0] for mail in mailoutbox]

    sign_up(client, "dora")
    page = client.get("/accounts/email/").text
    assert "dora@example.org" in page and "link that was sent" not in page
    change = {"email": "Dorra@example.org", "action_add": ""}
    assert "not your password" in client.post("/accounts/email/", change | {"password": "a guess"}).text
    assert not Mail.objects.exists()
    client.post("/accounts/email/", change | {"password": PASSWORD})
    link = mailed_link(mailoutbox, "dorra@example.org")
    assert reset_goes_to() == ["dora@example.org"]
    client.post(link)
    assert reset_goes_to() == ["dorra@example.org"]


def test_mail_that_the_server_refuses_is_tried_again_and_at_last_given_up(alice, client, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    answers = [client.post("/accounts/password/reset/", {"email": to}) for to in (alice.email, "nobody@example.org")]
    assert {(answer.status_code, answer.url) for answer in answers} == {(302, "/accounts/password/reset/done/")}
    for tries in range(MAX_TRIES):
        assert Mail.objects.get().tries == tries
        Mail.objects.update(due=timezone.now())
        send_due_mail()
    assert not Mail.objects.exists()


def test_a_mail_server_that_hangs_is_given_up_on(db, settings):
    Mail.objects.create(to="dora@example.org", subject="Hello", body="")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.EMAIL_BACKEND, settings.EMAIL_TIMEOUT = "django.core.mail.backends.smtp.EmailBackend", 0.05
        settings.EMAIL_HOST, settings.EMAIL_PORT = silent.getsockname()
        send_due_mail()
    assert Mail.objects.get().due > timezone.now()


@pytest.mark.parametrize("page", ["profile", "email", "password/change", "password/reset", "logout", "delete"])
def test_account_pages_wear_the_sites_design_and_keep_to_its_policy(alice, client_for, page):
    html = client_for(alice).get(f"/accounts/{page}/").text
    assert "css/site.css" in html and " style=" not in html


def test_guessing_a_password_locks_that_account_for_a_while(alice, bob, client_for):
    for _ in range(8):
        signs_in(client_for(None), "alice", "a guess")
    assert not signs_in(client_for(None), "alice", PASSWORD)
    assert signs_in(client_for(None), "bob", PASSWORD)


def test_one_address_can_sign_up_only_so_often(make_member, client_for, settings):
    settings.ACCOUNT_RATE_LIMITS = {"signup": "2/m/ip"}
    assert [sign_up(client_for(None), name).status_code for name in ("dora", "emil", "finn")] == [302, 302, 429]


def test_a_rate_limit_counts_each_member_apart_and_answers_429(alice, bob, client_for, settings, one_minute):
    settings.RATES_PER_MINUTE = settings.RATES_PER_MINUTE | {"account": 1}
    assert [client_for(member).post("/accounts/export/").status_code for member in (alice, bob)] == [200, 200]
    page = client_for(alice).post("/accounts/export/", headers={"Accept": "text/html"})
    assert (page.status_code, "<h1>" in page.text) == (429, True)
    assert "limit is 1 a minute" in client_for(alice).post("/accounts/export/").json()["error"]


def test_the_storage_quota_counts_my_files_until_i_delete_them(alice, bob, settings):
    settings.STORAGE_QUOTA_BYTES = 1500
    piece = piece_with_file(alice, b"x" * 1000)
    limits.check_storage(bob.pk, 1000)
    with pytest.raises(limits.LimitExceeded, match="storage"):
        limits.check_storage(alice.pk, 1000)
    piece.delete()
    limits.check_storage(alice.pk, 1000)


def test_a_replaced_file_is_removed_only_once_the_change_is_committed(alice, django_capture_on_commit_callbacks):
    piece = piece_with_file(alice)
    old = piece.original.name
    with django_capture_on_commit_callbacks(execute=True):
        piece.original.save("new", ContentFile(b"new"))
        assert default_storage.exists(old)
    assert not default_storage.exists(old) and piece.read_original() == b"new"


def test_the_profile_saves_a_bio_as_text(alice, client_for):
    client = client_for(alice)
    page = client.post("/accounts/profile/", {"bio": "</textarea><b>Piano</b> 🎹"}, follow=True)
    assert "&lt;/textarea&gt;&lt;b&gt;Piano&lt;/b&gt; 🎹" in page.text


def test_deleting_my_account_takes_my_password_and_removes_my_rows_and_files(transactional_db, alice, bob, client_for):
    mine, theirs, client = piece_with_file(alice), piece_with_file(bob), client_for(alice)
    Job.objects.create(owner=alice, subject=mine)
    assert "nothing was deleted" in client.post("/accounts/delete/", {"password": "a guess"}).text
    client.post("/accounts/delete/", {"password": PASSWORD})
    leaving.erase_leavers()
    assert (list(User.objects.all()), list(Piece.objects.all()), Job.objects.count()) == ([bob], [theirs], 0)
    assert not default_storage.exists(mine.original.name) and default_storage.exists(theirs.original.name)


def test_a_deletion_that_the_request_did_not_finish_is_finished_by_a_worker(
    transactional_db, alice, client_for, monkeypatch
):
    monkeypatch.setattr(leaving, "REQUEST_SECONDS", -1)
    kept = piece_with_file(alice).original.name
    rowless = default_storage.save(f"{alice.pk}/left-by-a-kill", ContentFile(b"MThd"))
    client_for(alice).post("/accounts/delete/", {"password": PASSWORD})
    assert Piece.objects.exists() and not User.objects.get().is_active
    leaving.erase_leavers()
    assert not User.objects.exists() and not default_storage.exists(kept) and not default_storage.exists(rowless)


def test_staff_delete_an_account_without_seeing_into_it(transactional_db, alice, client_for):
    Piece.objects.create(owner=alice, title="Secret waltz")
    staff = client_for(User.objects.create_superuser("root"))
    page = f"/admin/accounts/user/{alice.pk}/delete/"
    assert "Secret waltz" not in staff.get(page).text
    staff.post(page, {"post": "yes"})
    leaving.erase_leavers()
    assert [member.username for member in User.objects.all()] == ["root"]


def test_healthz_needs_a_living_worker_on_every_queue(client, db):
    def health(**ages):
        for queue, minutes in ages.items():
            Worker(queue, queue, timezone.now() - timedelta(minutes=minutes)).save()
        return client.get("/healthz").status_code

    assert [health(), health(quick=0), health(training=0), health(quick=5)] == [503, 503, 200, 503]
