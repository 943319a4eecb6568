"""Music as a download. A WAV file is made on disk by a process of its own, and sent from there."""

import threading
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import IO

from asgiref.sync import sync_to_async
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from generation.core.file_names import safe_file_name
from generation.core.sound import soundfont_path
from generation.core.views import download
from generation.music.arrangement import Arrangement
from generation.music.errors import MusicError
from generation.music.export.formats import FORMATS, musicxml_file
from generation.music.export.midi import to_midi
from generation.music.export.text import to_text
from generation.music.export.wav import wav_file
from generation.music.midi.clock import Clock
from generation.music.progression import Progression

WAVS_EACH, WAVS_IN_ALL = 2, 8
_CHUNK_BYTES = 1 << 18

_making: Counter[object] = Counter()
_counting = threading.Lock()
_room = threading.Semaphore(WAVS_IN_ALL)


def music_download(
    request: HttpRequest,
    name: str,
    extension: str,
    progression: Progression,
    arrangement: Arrangement,
    clock: Clock | None = None,
) -> HttpResponseBase:
    """`extension` is one of `FORMATS`. MIDI and WAV follow the `clock`. Raises MusicError for what is past a limit."""
    filename, content_type = f"{name}.{extension}", FORMATS[extension].content_type
    if extension == "wav":
        with _turn(request.user.pk or request.META.get("REMOTE_ADDR")):
            return file_download(wav_file(progression, arrangement, soundfont_path(), clock), filename, content_type)
    if extension == "mid":
        return download(to_midi(progression, arrangement, clock=clock), filename, content_type)
    if extension == "musicxml":
        return download(musicxml_file(progression, arrangement), filename, content_type)
    return download(to_text(progression).encode(), filename, content_type)


def file_download(file: IO[bytes], filename: str, content_type: str) -> StreamingHttpResponse:
    """Send a whole file as an attachment, and close it."""

    async def chunks() -> AsyncIterator[bytes]:
        # Under ASGI, Django would read a plain file into memory whole before sending it.
        with file:
            file.seek(0)
            while chunk := await sync_to_async(file.read)(_CHUNK_BYTES):
                yield chunk

    disposition = content_disposition_header(True, safe_file_name(filename))
    headers = {"Content-Disposition": disposition, "Content-Length": file.seek(0, 2)}
    return StreamingHttpResponse(chunks(), content_type=content_type, headers=headers)


@contextmanager
def _turn(person: object) -> Iterator[None]:
    """No one person can fill the room, so another's short file never waits for their long ones."""
    with _counting:
        if _making[person] >= WAVS_EACH:
            raise MusicError(f"You can make {WAVS_EACH} WAV files at a time. Try again when one has arrived.")
        _making[person] += 1
    try:
        with _room:
            yield
    finally:
        with _counting:
            _making[person] -= 1
            if not _making[person]:
                del _making[person]
