"""present_files runs this. It computes those of the workbooks, a JSON list on standard input, that lack results."""

import json
import sys
from pathlib import Path

from common import Problem
from office_package import Package, select
from sheet_cells import Book
from stored_values import Calculation, asks_for_computing, results_of


def lacks_results(book: Book) -> bool:
    has_zeros = asks_for_computing(book)
    values = ((book.value_of(cell), cell) for _, _, cell in results_of(book))
    return any(
        (value is None and cell.get("t") != "str" and select(cell, "x:f")) or (has_zeros and value == 0)
        for value, cell in values
    )


def store_missing(path: Path) -> None:
    try:
        version, book = path.stat().st_mtime_ns, Book(Package(path))
    except (Problem, OSError):
        # It is handed over as it is.
        return
    if any(part.startswith("_xmlsignatures/") for part in book.package.names) or not lacks_results(book):
        return
    before = [book.value_of(cell) for _, _, cell in results_of(book)]
    Calculation(book).finish()
    is_changed = before != [book.value_of(cell) for _, _, cell in results_of(book)]
    if is_changed and path.stat().st_mtime_ns == version:
        book.package.save(path)


if __name__ == "__main__":
    status = 0
    for name in json.load(sys.stdin):
        try:
            store_missing(Path(name).resolve())
        except Problem:
            status = 1
    sys.exit(status)
