"""Gives the skills' table reader the cells of any file. It is a process of its own, so that no names clash.

Requests and replies are pickled dictionaries of built-in types, on standard input and output.
"""

import contextlib
import datetime
import os
import pickle
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice

import formats
import workbooks
from kinds import kind_of
from reading import Request, explain
from workbooks.merges import rows_of
from workbooks.model import Book, Covered, Figure, Sheet, Value
from workbooks.number_formats import show
from workbooks.xlsx_rows import NotComputed

type Reply = dict[str, object]

FIGURE = re.compile(r"[\W_]{0,4}\d[\W\d]{0,30}")


def answer(path: str, sheet: str | None, table: str | None, encoding: str | None) -> Reply:
    kind = "text" if encoding else kind_of(path, path)
    if kind in workbooks.KINDS:
        return from_workbook(workbooks.open_book(path, kind), sheet, table)
    if kind != "text" or path.lower().endswith(".md"):
        return from_document(Request(path, kind, whole=True), table)
    import text

    return {"encoding": encoding or text.find_encoding(path)}


def from_workbook(book: Book, wanted: str | None, table: str | None) -> Reply:
    if table:
        named = {name: (sheet, area) for sheet in book.sheets for name, area in sheet.tables().items()}
        for name, (sheet, area) in named.items():
            if name.casefold() == table.casefold():
                return from_sheet(sheet, book.notes) | {"area": str(area)}
        return {"problem": f'There is no table "{table}". There are: {", ".join(named) or "none. Give --cells"}.'}
    if wanted is None:
        filled = [sheet for sheet in book.sheets if holds_table(sheet)] or book.sheets[:1]
        candidates = [sheet.name for sheet in filled if not sheet.is_hidden] or [sheet.name for sheet in filled]
        if len(candidates) > 1:
            return {
                "problem": f"Ambiguous: several sheets hold data. Give --sheet with one of: {', '.join(candidates)}."
            }
        wanted = candidates[0]
    sheet = book.sheet(wanted)
    others = ", ".join(other.name + " (hidden)" * other.is_hidden for other in book.sheets if other is not sheet)
    notes = [f'Read the sheet "{sheet.name}", and not: {others}.'] if others else []
    return from_sheet(sheet, notes + [note for note in book.notes if "page=" not in note])


def holds_table(sheet: Sheet) -> bool:
    rows = list(islice((row for row in sheet.stored_rows() if row.values), 50))
    return len(rows) > 1 and any(len(row.values) - row.values.count(None) > 1 for row in rows)


def from_sheet(sheet: Sheet, notes: list[str]) -> Reply:
    rows = list(rows_of(sheet))
    units: dict[int, set[tuple[str, str]]] = defaultdict(set)
    covered = {}
    for row in rows:
        for column, value in enumerate(row.values):
            if isinstance(value, Figure):
                units[column].add((value.before, value.after))
            elif isinstance(value, datetime.timedelta):
                units[column].add(("", " hours"))
            elif isinstance(value, Covered):
                covered[row.number, column] = plain(value.value, False)
    # With their units, such numbers are refused as a sum, as they are in a CSV.
    mixed = {column for column, found in units.items() if len({"".join(unit).strip() for unit in found} - {"%"}) > 1}
    return {
        "rows": {row.number: [plain(value, at in mixed) for at, value in enumerate(row.values)] for row in rows},
        "formulas": {row.number: row.formulas for row in rows if row.formulas},
        "hidden": {row.number for row in rows if row.is_hidden},
        "bold": {row.number for row in rows if row.is_bold},
        "struck": {row.number for row in rows if row.is_struck},
        "covered": covered,
        "units": {column: min(found) for column, found in units.items() if len(found) == 1},
        "hidden_columns": sheet.hidden_columns(),
        "notes": notes + [remark.text + "." for remark in sheet.closing_remarks() if remark.is_shown],
    }


def plain(value: Value, with_unit: bool) -> object:
    if isinstance(value, float):
        if with_unit and isinstance(value, Figure):
            return show(value)
        return int(value) if value.is_integer() and abs(value) < 2**53 else float(value)
    if isinstance(value, str):
        return "#UNCOMPUTED!" if isinstance(value, NotComputed) else str(value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds() / 3600
    if isinstance(value, datetime.time | bool):
        return show(value)
    return None if isinstance(value, Covered) else value


def from_document(request: Request, wanted: str | None) -> Reply:
    tables = list(tables_in(request))
    if not tables:
        return {
            "problem": f"No table was found in {request.path}. Look at it with read_file, and save the cells as CSV."
        }
    numbers = [str(number) for number in range(1, len(tables) + 1)]
    if (wanted or "1") not in numbers or (wanted is None and len(tables) > 1):
        listed = [f"{at}{place}: {', '.join(rows[0])[:80]}" for at, (place, rows) in enumerate(tables[:40], 1)]
        return {"problem": "\n".join(["Ambiguous: give --table with the number of one of these tables.", *listed])}
    place, rows = tables[int(wanted or 1) - 1]
    return {"rows": dict(enumerate(rows, 1)), "notes": [f"Read the table{place}. Lines count from its first row."]}


def tables_in(request: Request) -> Iterator[tuple[str, list[list[str]]]]:
    """A table that goes on over a page or slide, under the same header or under none, is one table."""
    found: list[tuple[str, list[list[str]]]] = []
    first, last_page = "", None
    places = groupby(formats.read(request).parts, lambda part: (part.member, part.page, part.slide, part.ocr))
    for (member, page, slide, ocr), parts in places:
        place = f" in {member}" * bool(member) + f" on page {page}" * bool(page) + f" on slide {slide}" * bool(slide)
        lines = "".join(part.text for part in parts).splitlines()
        blocks = (list(block) for is_table, block in groupby(lines, lambda line: line[:1] == "|") if is_table)
        for index, block in enumerate(blocks):
            rows = [cells_of(line) for line in block if not re.fullmatch(r"[|: ]*-[-|: ]*", line)]
            if not rows:
                continue
            before = found[-1][1] if found and index == 0 and (page or slide) else [[]]
            latest = f", up to {'page' if page else 'slide'} {page or slide}"
            if before[0] == rows[0] or (page and last_page == (member, page - 1) and goes_on(before, rows[0])):
                before.extend(rows[before[0] == rows[0] :])
                found[-1] = (first + latest, before)
            else:
                first = place + ", by OCR" * ocr
                found.append((first, rows))
            last_page = (member, page)
    return iter(found)


def goes_on(table: list[list[str]], row: list[str]) -> bool:
    """The row has its figures where the table's last rows do. Years would be the header of another table."""

    def places(cells: list[str]) -> set[int]:
        return {at for at, cell in enumerate(cells) if FIGURE.fullmatch(cell)}

    own = places(row)
    is_header = all(re.fullmatch(r"(?:19|20)\d\d(?:[-/]\d{2,4})?", row[at]) for at in own)
    return len(row) == len(table[0]) and not is_header and any(own <= places(above) for above in table[1:][-20:])


def cells_of(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    return [re.sub(r"\\([|*_])", r"\1", cell.strip().removeprefix("**").removesuffix("**")) for cell in cells]


def main() -> None:
    with contextlib.suppress(EOFError, KeyboardInterrupt, BrokenPipeError):
        while request := pickle.load(sys.stdin.buffer):
            os.chdir(request.pop("folder"))
            try:
                reply = answer(**request)
            except Exception as error:  # noqa: BLE001 - Each library has its own errors for a damaged file.
                reply = {"problem": f"Cannot read {request['path']}: {explain(error)}."}
            pickle.dump(reply, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
