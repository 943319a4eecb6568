"""Files without rows, a full disk, and a worker that takes nothing."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from generation.core import disk, files
from generation.core.jobs import worker
from generation.core.models import Job, Worker
from generation.library.models import Piece
from generation.library.tasks import analyze


@pytest.fixture
def stored(alice, settings, tmp_path):
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "chordsite.storage.DurableStorage", "OPTIONS": {"location": tmp_path}}
    }
    piece = Piece.objects.create(owner=alice, original=ContentFile(b"MThd", "song.mid"))
    names = piece.original.name, default_storage.save(f"{alice.pk}/rowless", ContentFile(b"MThd"))
    return lambda: [default_storage.exists(name) for name in names]


def test_a_file_that_no_row_names_is_swept_once_its_row_can_no_longer_come(stored, monkeypatch):
    files.sweep_files()
    assert stored() == [True, True]
    monkeypatch.setattr(files, "GRACE", timedelta(minutes=-1))
    files.sweep_files()
    assert stored() == [True, False]


def test_files_that_another_database_has_claimed_are_not_swept(stored, monkeypatch):
    monkeypatch.setattr(files, "GRACE", timedelta(minutes=-1))
    default_storage.save(files.CLAIM, ContentFile(b"1.5"))
    files.sweep_files()
    assert stored() == [True, True]


def test_on_a_full_disk_a_waiting_job_fails_with_a_message_and_no_more_are_taken(
    alice, client_for, run_jobs, monkeypatch, settings
):
    job = analyze.submit(Piece.objects.create(owner=alice))
    disk.tend_reserve()
    assert (settings.DATA_DIR / "reserve").exists()
    monkeypatch.setattr(disk, "_free_bytes", lambda: 0)
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.message, (settings.DATA_DIR / "reserve").exists()) == ("failed", disk.DISK_FULL, False)
    assert client_for(alice).post(f"/jobs/{job.pk}/retry/").status_code == 507


def test_a_worker_that_takes_nothing_while_jobs_wait_is_not_alive(alice, monkeypatch):
    monkeypatch.setattr(worker, "_last_in_touch", -100.0)
    worker.beat("quick")
    assert Worker.alive().exists()
    Job.objects.create(owner=alice, queue="quick")
    monkeypatch.setattr(worker, "_last_in_touch", -100.0)
    worker.beat("quick")
    assert not Worker.alive().exists()
