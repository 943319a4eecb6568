"""Opens XML and the zip archive around it, within the limits of size and nesting."""

import io
import math
import zipfile
import zlib
from contextlib import suppress
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from generation.music.charts.limits import MAX_NESTING, MAX_UNPACKED_BYTES, check_limit
from generation.music.errors import MusicError, quoted

_CONTAINER = "META-INF/container.xml"


def parse_xml(document: bytes | str) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        check_limit(depth, MAX_NESTING, "levels of nesting")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(*_declaration: object) -> None:
        raise MusicError("The XML declares entities of its own, which MusicXML does not use.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(document, True)
    except MusicError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise MusicError(f"The XML is damaged: {error}.") from None
    return builder.close()


def number_in(parent: Element, path: str) -> float:
    """The number in a child element, or 0 if there is none."""
    return finite(parent.findtext(path) or "0", path)


def finite(text: str, what: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)) and abs(number) < 1e9:
            return number
    raise MusicError(f"Its {what} is {quoted(text)}, not a number.")


def unpack_mxl(data: bytes) -> bytes:
    """The score inside a compressed MusicXML file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _unpack(archive, _score_name(archive))
    except MusicError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError):
        raise MusicError("The compressed MusicXML file is damaged or locked with a password.") from None


def _score_name(archive: zipfile.ZipFile) -> str:
    """The index is read only to choose among several scores, since some programs write it as broken XML."""
    names = archive.namelist()
    scores = [
        name for name in names if name.lower().endswith("xml") and not name.startswith(("META-INF/", "__MACOSX/"))
    ]
    if len(scores) == 1:
        return scores[0]
    if _CONTAINER in names:
        root_file = parse_xml(_unpack(archive, _CONTAINER)).find("rootfiles/rootfile")
        if root_file is not None and root_file.get("full-path", "").lower().endswith(("xml", ".mxl")):
            return root_file.attrib["full-path"]
    raise MusicError("This is a zip archive or a word-processor document, not compressed MusicXML (.mxl).")


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    check_limit(entry.file_size, MAX_UNPACKED_BYTES, "bytes when unpacked")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise MusicError("The archive is compressed in a way that MusicXML does not allow.")
    with archive.open(entry) as packed:
        return packed.read(entry.file_size)  # a size, so that an archive that lies about it unpacks no further
