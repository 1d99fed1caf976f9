"""The cells of a workbook, for the reader and for the skills' table reader alike."""

from office import converted
from reading import Document, Request

from .model import Book
from .view import view

KINDS = ("xlsx", "xls", "xlsb", "ods", "xmlss")


def open_book(path: str, kind: str) -> Book:
    if kind == "xls":
        from .xls import open_xls

        return open_xls(path)
    from .xlsx import open_xlsx

    return open_xlsx(path if kind == "xlsx" else converted(path, "xlsx"), is_computed=kind != "xlsx")


def read(request: Request) -> Document:
    return view(open_book(request.path, request.kind), request)
