"""Hands a file to the module for its format."""

from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from kinds import kind_of
from reading import Document, Request, Unreadable

if TYPE_CHECKING:
    from members import Member

WORKBOOKS = ("xlsx", "xls", "xlsb", "ods", "xmlss")
# Each is imported on need, since its library takes longer to load than most files take to read.
MODULES = {
    "text": "text",
    "html": "markup",
    "image": "image",
    "recording": "recordings",
    "pdf": "pdfs",
    "docx": "word",
    "pptx": "deck",
    **dict.fromkeys(("doc", "rtf", "odt", "ppt", "odp", "odg"), "older"),
    "epub": "epub",
    "eml": "mail",
    "msg": "mail",
    "zip": "archives",
    **dict.fromkeys(WORKBOOKS, "workbooks"),
}
HAVE_PAGES = ("pdf", "docx", "doc", "rtf", "odt", "pptx", "ppt", "odp", "odg", *WORKBOOKS)
#: Zips, whose files can be named as an archive's are.
PACKAGES = ("zip", "docx", "pptx", "xlsx", "xlsb", "ods", "epub")


def read(request: Request, name: str = "") -> Document:
    """`name` is what its owner calls the file. It only tells apart formats that begin alike."""
    request = replace(request, kind=request.kind or kind_of(request.path, name or request.path))
    if request.member:
        from members import read_one

        return read_one(request, members_of(request))
    if request.pages and request.kind in HAVE_PAGES and not request.whole:
        import paged

        return paged.read(request, read_text)
    document = read_text(request)
    if request.pages and request.kind not in (*HAVE_PAGES, "image"):
        document.notes.append("It has no pages, so `page` was not used.")
    return document


def read_text(request: Request) -> Document:
    if request.kind not in MODULES:
        raise Unreadable(f"it is a {request.kind} file")
    document: Document = import_module(MODULES[request.kind]).read(request)
    return document


def members_of(request: Request) -> list["Member"]:
    module = import_module("archives" if request.kind in PACKAGES else MODULES[request.kind])
    if not hasattr(module, "members"):
        raise Unreadable("it holds no other files, so leave out `member`")
    members: list[Member] = module.members(request)
    return members
