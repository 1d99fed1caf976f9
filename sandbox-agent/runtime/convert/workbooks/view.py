"""A workbook as text: an outline, then each sheet as CSV with its row numbers and column letters."""

import csv
import io
from collections.abc import Iterator
from itertools import batched, chain

from reading import Document, Part, Request, count

from .merges import rows_of
from .model import Book, Remark, Sheet, letters
from .number_formats import show

ROWS_A_PART = 200
MOST_LISTED = 12


def view(book: Book, request: Request) -> Document:
    shown = [book.sheet(request.sheet)] if request.sheet else book.sheets
    names = ", ".join(f'"{sheet.name}"{" (hidden)" if sheet.is_hidden else ""}' for sheet in book.sheets)
    notes = [f"Workbook, shown as CSV with row numbers. {count(len(book.sheets), 'sheet')}: {names}.", *book.notes]

    def parts() -> Iterator[Part]:
        remarks = {sheet: sorted(sheet.remarks(), key=lambda remark: remark.row) for sheet in shown}
        lines = chain.from_iterable(outline(sheet, remarks[sheet]) for sheet in shown)
        defined = [f"{name} = {meaning[:200]}" for name, meaning in book.names.items()]
        yield Part("".join(["## Outline\n", *lines, f"- Names: {some(defined, 50)}\n" if defined else ""]))
        for sheet in shown:
            for batch in batched(sheet_lines(sheet, remarks[sheet], request), ROWS_A_PART, strict=False):
                yield Part("".join(batch), sheet=sheet.name)

    return Document(notes, parts())


def outline(sheet: Sheet, remarks: list[Remark]) -> Iterator[str]:
    extent = f", {sheet.extent}" if sheet.extent and ":" in str(sheet.extent) else ""
    yield f'- Sheet "{sheet.name}"{", hidden" if sheet.is_hidden else ""}{extent}\n'
    merges = [] if sheet.is_long else [str(area) for area in sorted(sheet.merges())]
    hidden = [":".join(dict.fromkeys((letters(span[0]), letters(span[-1])))) for span in sheet.hidden_columns()]
    lists = {
        "Tables": [f"{name} {area}" for name, area in sheet.tables().items()],
        "Charts and pictures": [remark.text for remark in remarks if not remark.is_shown],
        "Merged (text is repeated, and ↑ or ← stands for a number)": merges,
        "Hidden columns, shown all the same": hidden,
    }
    for fact in [*(f"{name}: {some(items)}" for name, items in lists.items() if items), *sheet.outline()]:
        yield f"  - {fact}\n"


def some(items: list[str], most: int = MOST_LISTED) -> str:
    return "; ".join(items[:most]) + (f"; and {len(items) - most:,} more" if len(items) > most else "")


def sheet_lines(sheet: Sheet, remarks: list[Remark], request: Request) -> Iterator[str]:
    def told(remark: Remark) -> str:
        if remark.is_shown:
            return f"[{remark.text}]\n"
        return request.left_out(remark.text, page=None if remark.member else "all", member=remark.member) + "\n"

    waiting, line = remarks[::-1], io.StringIO()
    writer, width = csv.writer(line, lineterminator="\n"), 0
    for batch in batched(rows_of(sheet), ROWS_A_PART, strict=False):
        if (widest := max(len(row.values) for row in batch)) > width:
            width = widest
            yield ",".join(["row", *map(letters, range(width))]) + "\n"
        for row in batch:
            while waiting and waiting[-1].row < row.number:
                yield told(waiting.pop())
            marks = " (hidden)" * row.is_hidden + " (struck through)" * row.is_struck
            line.seek(0)
            line.truncate()
            writer.writerow([f"{row.number}{marks}", *map(show, row.values)])
            yield line.getvalue()
    if not width and not remarks:
        yield "[The sheet is empty]\n"
    yield from map(told, [*reversed(waiting), *sheet.closing_remarks()])
