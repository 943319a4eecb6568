"""Seeing everything that a member has, to compare before and after it has been moved."""

import io
import json
import re
import zipfile

from benchmarks.musician import ask, finish, id_of, job_on, path_of


def archived(member):
    """Their exported archive, less the ids, which differ from site to site."""
    with zipfile.ZipFile(io.BytesIO(member.post("/accounts/export/").content)) as archive:
        found = []
        for name in archive.namelist():
            content = archive.read(name)
            if re.fullmatch(r"\w+/\d+\.json", name):
                record = json.loads(content)
                for link in {"piece", "style", "composition", "original", "adapter"} & record.keys():
                    record[link] = bool(record[link])
                content = json.dumps(record, sort_keys=True).encode()
            if name != "archive.json":
                found.append((re.sub(r"/\d+", "", name, count=1), content))
    return sorted(found)


def import_archive(member, content):
    member.get("/accounts/profile/")
    page = member.post("/accounts/import/", files={"archive": ("archive.zip", content)})
    path_of(page)
    finish(member, job_on(page))


def links(member, page, pattern):
    return sorted(set(re.findall(rf'href="({pattern})"', member.get(page).text)), key=id_of)


def assert_one_of_each_works(member):
    """What `make_one_of_each` made is there, and can be used."""
    uploaded, typed = links(member, "/library/", r"/library/\d+/")
    assert member.get(f"{uploaded}original/").content.startswith(b"MThd")
    assert member.get(f"{uploaded}state/").json()["score"]["bars"][0]["cells"][0]["symbol"] == "Eb7"
    assert "Dm7b5" in member.get(typed).text

    (composition,) = links(member, "/compose/history/", r"/compose/\d+/")
    state = member.get(f"{composition}state/").json()
    assert len(state["takes"]) == 2
    assert member.get(f"{state['take']['url']}download.mid").content.startswith(b"MThd")

    (style,) = links(member, "/styles/", r"/styles/\d+/")
    finish(member, job_on(member.get(style)))  # It is trained again if the base weights have changed.
    with member.socket("/ws/practice/") as socket:
        offered = ask(socket, type="set", chords=["F:maj7", "E:min7", "D:min7", "C:maj", "A:min"], style=id_of(style))
    assert "F#:hdim7" in json.dumps(offered)

    with member.socket("/ws/drill/") as socket:
        (tally,) = ask(socket, type="open", source={"chords": "Dm7 G7 Cmaj7"})["tallies"]
    assert (tally["tries"], tally["right"], tally["seconds"]) == (1, 1, 1.5)
