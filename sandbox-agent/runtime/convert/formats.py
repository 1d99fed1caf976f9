"""Hands a file to the module for its format."""

from dataclasses import replace
from importlib import import_module

from kinds import kind_of
from reading import Document, Request, Unreadable

# Each is imported on need, since its library takes longer to load than most files take to read.
MODULES = {
    "text": "text",
    "html": "text",
    "image": "image",
    "pdf": "pdf",
    "docx": "word",
    "pptx": "slides",
    "xlsx": "workbooks",
    "xls": "workbooks",
    "xlsb": "workbooks",
    "ods": "workbooks",
}


def read(request: Request, name: str = "") -> Document:
    """`name` is what its owner calls the file. It only tells apart formats that begin alike."""
    kind = request.kind or kind_of(request.path, name or request.path)
    if kind not in MODULES:
        raise Unreadable("it is a zip archive. List it with `unzip -l`" if kind == "zip" else f"it is a {kind} file")
    document: Document = import_module(MODULES[kind]).read(replace(request, kind=kind))
    return document
