"""Trims a deck to what some of its slides need. LibreOffice spends its time on loading every slide and layout."""

import posixpath
import zlib
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

PRESENTATION = "ppt/presentation.xml"
SLIDES = "http://schemas.openxmlformats.org/presentationml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/package/2006/relationships"
RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
BLANK_SLIDE = f'<sld xmlns="{SLIDES}"><cSld><spTree/></cSld></sld>'.encode()
# The excerpt is written uncompressed.
MOST_BYTES = 200 * 2**20

ElementTree.register_namespace("", RELATIONS)


def relations_name(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def related(package: ZipFile, part: str, kind: str) -> dict[str, str]:
    """The parts that a part refers to with a type that ends in `kind`, by the relation's id."""
    folder = f"/{posixpath.dirname(part)}"
    return {
        relation.attrib["Id"]: posixpath.normpath(posixpath.join(folder, relation.attrib["Target"]))[1:]
        for relation in ElementTree.fromstring(package.read(relations_name(part)))
        if relation.attrib["Type"].endswith(kind)
    }


def relations_without(package: ZipFile, part: str, ids: set[str]) -> bytes:
    relations = ElementTree.fromstring(package.read(relations_name(part)))
    relations[:] = [relation for relation in relations if relation.attrib["Id"] not in ids]
    return ElementTree.tostring(relations, encoding="unicode").encode()


def replacements(package: ZipFile, first: int, last: int) -> dict[str, bytes]:
    """The other slides become blank and are not removed, so that slide numbers stay right."""
    by_id = related(package, PRESENTATION, "/slide")
    listed = ElementTree.fromstring(package.read(PRESENTATION)).iterfind(f"{{{SLIDES}}}sldIdLst/*")
    slides = [by_id[slide.attrib[RELATION_ID]] for slide in listed]
    wanted = set(slides[first - 1 : last])
    used = {layout for slide in wanted for layout in related(package, slide, "/slideLayout").values()}
    if not used:
        return {}
    parts = {}
    # They borrow a wanted slide's layout.
    lender = min(wanted)
    others = set(related(package, lender, "")) - set(related(package, lender, "/slideLayout"))
    borrowed = relations_without(package, lender, others)
    for slide in set(slides) - wanted:
        parts[slide] = BLANK_SLIDE
        parts[relations_name(slide)] = borrowed
    for master in related(package, PRESENTATION, "/slideMaster").values():
        unused = {key for key, layout in related(package, master, "/slideLayout").items() if layout not in used}
        parts[relations_name(master)] = relations_without(package, master, unused)
    return parts


def excerpt(deck: Path, first: int, last: int) -> Path:
    """A copy in which those slides look the same, or the file itself if it is not a usual .pptx."""
    copy = deck.parent / ".excerpt" / deck.name
    try:
        with ZipFile(deck) as package:
            if sum(entry.file_size for entry in package.infolist()) > MOST_BYTES:
                return deck
            parts = replacements(package, first, last)
            if not parts:
                return deck
            copy.parent.mkdir(exist_ok=True)
            with ZipFile(copy, "w") as trimmed:
                for name in package.namelist():
                    trimmed.writestr(name, parts.get(name) or package.read(name))
    except (BadZipFile, KeyError, OSError, RuntimeError, SyntaxError, ValueError, zlib.error):
        return deck
    return copy
