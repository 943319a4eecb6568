import json

from django.core.files.uploadedfile import SimpleUploadedFile

from generation.library.services import add_text
from tests.access import MEMBERS, OWNER, Route, routes
from tests.midi_files import blocks, midi

NOTES = {"notes": [[0, 1, 60], [1, 2, 62]]}


def add_things(things, alice):
    things.typed_piece = add_text(alice.pk, "C F G C")[0].pk


def upload(things):
    return {"files": SimpleUploadedFile("song.mid", midi(blocks("C G")))}


ROUTES = [
    *routes(MEMBERS, (), "library", "melody_new"),
    Route("piece_upload", MEMBERS, body=upload),
    Route("piece_type", MEMBERS, body={"text": "C Am F G"}),
    Route("melody_create", MEMBERS, body=json.dumps(NOTES)),
    Route("melody_write_down", MEMBERS, body=json.dumps(NOTES)),
    *routes(OWNER, ("{piece}",), "piece", "piece_row", "piece_state", "piece_notes", "piece_analyze", "piece_melody"),
    *routes(OWNER, ("{piece}",), "piece_delete", "piece_original"),
    Route("piece_lines", OWNER, ("{typed_piece}",)),
    Route("piece_correct", OWNER, ("{piece}",), body={"action": "chord", "beat": 0, "text": "Am"}),
    Route("piece_rename", OWNER, ("{piece}",), body={"title": "Renamed"}),
    Route("piece_melody_save", OWNER, ("{piece}",), body=json.dumps(NOTES)),
    Route("piece_export", OWNER, ("{piece}", "mid")),
]
