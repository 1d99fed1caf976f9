import csv
import datetime
import io
import mmap
import os
from itertools import chain

import openpyxl
import xlrd

from result import Unreadable, View, count

ENCRYPTED = "it is encrypted. Ask for a copy without a password"


def view(path, wanted):
    # From an open file, since openpyxl judges a path by its extension.
    values, formulas = (
        openpyxl.load_workbook(open(path, "rb"), read_only=True, data_only=computed) for computed in (True, False)
    )

    def rows(name):
        for book in (values, formulas):
            # Many programs write a wrong size, which would cut the sheet short.
            book[name].reset_dimensions()
        for computed, written in zip(values[name].values, formulas[name].values):
            # A file that no spreadsheet program has saved holds formulas without results.
            yield [getattr(formula, "text", formula) if value is None else value for value, formula in zip(computed, written)]

    hidden = {sheet.title: sheet.sheet_state != "visible" for sheet in values.worksheets}
    return view_sheets(hidden, rows, wanted)


def view_legacy(path, wanted):
    """Office's old container also wraps every encrypted file of the new formats."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find("EncryptedPackage".encode("utf-16-le")) != -1:
            raise Unreadable(ENCRYPTED)
    try:
        book = xlrd.open_workbook(path, logfile=open(os.devnull, "w"))
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable(ENCRYPTED) from None
        if "find workbook" in str(error):
            raise Unreadable("it is in an old Office format (.doc, .ppt or .msg). Ask for .docx, .pptx or PDF") from None
        raise

    def value(cell):
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value)
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def rows(name):
        return ([value(cell) for cell in row] for row in book.sheet_by_name(name).get_rows())

    return view_sheets({sheet.name: sheet.visibility != 0 for sheet in book.sheets()}, rows, wanted)


def view_sheets(hidden, rows, wanted):
    names = ", ".join(f'"{name}"{" (hidden)" if hidden[name] else ""}' for name in hidden)
    shown = [name for name in hidden if not wanted or name.casefold() == wanted.casefold()]
    if not shown:
        raise Unreadable(f'it has no sheet "{wanted}". Its sheets are {names}')
    text = chain.from_iterable(sheet_lines(name, rows(name)) for name in shown)
    return View([f"Excel workbook, shown as CSV. {count(len(hidden), 'sheet')}: {names}."], text)


def sheet_lines(name, rows):
    yield f"## Sheet: {name}\n"
    blank_rows = 0
    for row in rows:
        cells = [show(value) for value in row]
        while cells and cells[-1] == "":
            cells.pop()
        if not cells:
            blank_rows += 1
            continue
        line = io.StringIO()
        csv.writer(line, lineterminator="\n").writerow(cells)
        # Kept between rows, so that a line's place tells its row. Dropped at the end, where formatting leaves many.
        yield "\n" * blank_rows + line.getvalue()
        blank_rows = 0
    yield "\n"


def show(value):
    if isinstance(value, float):
        # The digits that Excel itself keeps.
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def read(request):
    return (view if request.kind == "xlsx" else view_legacy)(request.path, request.sheet)
