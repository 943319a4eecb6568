"""What a member can store since 0.2.0: melodies, sections, bands, play-along results and assignments."""

import re

from benchmarks import musician
from tests.system.belongings import links

SONGWRITER = "songwriter"
NOTES = [[0, 1, 64], [1, 1, 67], [2, 2, 72], [4, 2, 71], [6, 2, 67], [8, 4, 72]]
TERMS = {"title": "Week 1", "mode": "along", "first": 1, "last": 3, "tempo": 90, "tonics": [0]}


def write_songs(writer, student):
    writer.post("/library/melody/create/", json={"title": "Hummed", "notes": NOTES}).raise_for_status()
    (tune,) = links(writer, "/library/", r"/library/\d+/")
    musician.harmonise(writer, tune, takes=1)
    musician.compose(writer, form="verse:4 chorus:4 verse:4", genre="rock", groove="rock", drums=True, takes=1)
    page = writer.post("/practice/assignments/new/?chords=Dm7+G7+Cmaj7", TERMS)
    token = re.search(r"/a/([\w-]+)/", page.text)[1]
    student.post(f"/a/{token}/", {"name": "Student"}).raise_for_status()
    with student.socket("/ws/along/") as socket:
        musician.ask(socket, type="open", source={"assignment": token})
        marks = ["on time", "late", "wrong"]
        musician.ask(socket, type="chorus", first=1, last=3, tonic=0, tempo=90, marks=marks, token="first")


def assert_songs_work(writer):
    harmonised, song = (
        writer.get(f"{composition}state/").json()["take"]["score"]
        for composition in links(writer, "/compose/history/", r"/compose/\d+/")
    )
    assert [note[2] for note in harmonised["notes"] if note[4] == "melody"] == [pitch for *_, pitch in NOTES]
    sections = [(section["name"].lower(), section["repeats"]) for section in song["sections"]]
    assert sections == [("verse", None), ("chorus", None), ("verse", 0)]
    assert {"guitar", "drums"} <= {note[4] for note in song["notes"]}
    (assignment,) = links(writer, "/practice/assignments/", r"/practice/assignments/\d+/")
    assert "1 late" in writer.get(assignment).text
