import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse


@pytest.fixture
def client(client_for, alice):
    return client_for(alice)


@pytest.fixture
def upload(client, run_jobs):
    def send(files, **fields):
        uploads = [SimpleUploadedFile(name, data) for name, data in files.items()]
        response = client.post(reverse("piece_upload"), {"files": uploads, **fields})
        run_jobs()
        return client.get(response.url)

    return send
