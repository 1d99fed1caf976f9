"""Formats that LibreOffice first saves as one that we read."""

from dataclasses import replace
from pathlib import Path

import formats
from members import Member
from office import converted
from reading import Document, Request

KINDS = {
    "doc": ("Word 97-2003 document", "docx"),
    "rtf": ("RTF document", "docx"),
    "odt": ("OpenDocument text", "docx"),
    "ppt": ("PowerPoint 97-2003 presentation", "pptx"),
    "odp": ("OpenDocument presentation", "pptx"),
    "odg": ("OpenDocument drawing", "pdf"),
}


def read(request: Request) -> Document:
    if request.kind == "rtf" and not Path(request.path).read_bytes().rstrip(b"\0 \t\r\n").endswith(b"}"):
        # LibreOffice would read it as far as it goes, and say nothing.
        raise ValueError("its end is missing")
    document = formats.read(as_newer(request))
    _, comma, size = document.notes[0].partition(",")
    return replace(document, notes=[KINDS[request.kind][0] + (comma + size or "."), *document.notes[1:]])


def members(request: Request) -> list[Member]:
    return formats.members_of(as_newer(request))


def as_newer(request: Request) -> Request:
    kind = KINDS[request.kind][1]
    return replace(request, path=converted(request.path, kind), kind=kind)
