"""Faults of an Excel file. Values are checked in every cell, and the look in the rows that are rendered."""

import io
import re
import tempfile
import zipfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import openpyxl
import pypdfium2 as pdfium
from faults import Fault, Kind
from ink import Page, Run, plain
from lettering import check_lettering, leftovers
from lxml import etree
from office import run_converter
from pages import as_pdf, sheet_names
from sheet_pages import NOTE, SHOWN_ROWS, lay_out, sheet_parts
from workbooks.package import Package

LEAST_SIZE = 7
NAMED_CELLS = 5
CUT_OFF = "The text is cut off. Widen its column, wrap it, or heighten its row."

type Formulas = dict[tuple[str, str], tuple[str, str | None]]


def check_book(path: Path) -> Iterator[Fault]:
    titles, parts = sheet_names(path), sheet_parts(Package(str(path), is_computed=False))
    computed = as_shown(path)
    cells: dict[tuple[str, Kind, str], dict[str, None]] = defaultdict(dict)
    for title, cell, kind, message in bad_values(computed, formulas_of(path, parts)):
        cells[title, kind, message][cell] = None
    for number, (title, source) in enumerate(zip(titles, pdfium.PdfDocument(as_pdf(path)), strict=True), 1):
        # A chart that is a sheet of its own has no cells, and is scaled to its page.
        if "worksheets/" not in (parts.get(title) or ""):
            continue
        shown = [cell for row in computed[title].iter_rows(max_row=SHOWN_ROWS) for cell in row]
        texts = {cell.coordinate: cell.value for cell in shown if cell.data_type == "s" and cell.value}
        for cell, kind, message in bad_looks(Page(source, number), texts):
            cells[title, kind, message][cell] = None
    for (title, kind, message), found in cells.items():
        more = f" and {len(found) - NAMED_CELLS:,} more" if len(found) > NAMED_CELLS else ""
        place = f"sheet {title} {', '.join(list(found)[:NAMED_CELLS])}{more}".strip()
        yield Fault(kind, titles.index(title) + 1 if title in titles else None, message, place)


def as_shown(path: Path) -> Any:
    """With the values that its pages show."""
    with tempfile.TemporaryDirectory() as folder:
        lay_out(path, laid_out := Path(folder, "sheets.xlsx"))
        run_converter(str(laid_out), computed := Path(folder, "computed.xlsx"))
        return openpyxl.load_workbook(io.BytesIO(computed.read_bytes()), read_only=True, data_only=True)


def bad_values(computed: Any, formulas: Formulas) -> Iterator[tuple[str, str, Kind, str]]:
    for sheet in computed.worksheets:
        for cell in (cell for row in sheet.iter_rows() for cell in row if isinstance(cell.value, str)):
            formula, stored = formulas.get((sheet.title, cell.coordinate), ("", None))
            # NA() leaves a gap in a chart, and Excel has functions that LibreOffice lacks.
            is_meant = cell.value == "#N/A" and "NA()" in formula
            is_unknown = cell.value == "#NAME?" and "_xl" in formula and stored and not stored.startswith("#")
            if cell.data_type != "e":
                yield from ((sheet.title, cell.coordinate, *found) for found in leftovers(cell.value))
            elif not is_meant and not is_unknown:
                yield (
                    sheet.title,
                    cell.coordinate,
                    "formula",
                    f"The result is {cell.value}. Mend the formula or its inputs.",
                )
    for (title, cell), (_, stored) in formulas.items():
        if stored is None:
            yield (
                title,
                cell,
                "formula",
                "No value is stored, so viewers show a blank. Compute it with the office-editing skill.",
            )


def formulas_of(path: Path, parts: dict[str, str | None]) -> Formulas:
    """Each with its stored value, by sheet and cell."""
    formulas = {}
    with zipfile.ZipFile(path) as archive:
        for title, part in parts.items():
            if not part:
                continue
            shared = {None: ""}
            for _, row in etree.iterparse(archive.open(part), tag="{*}row"):
                for formula in row.iterfind("{*}c/{*}f"):
                    cell = formula.getparent()
                    text = formula.text or shared.get(formula.get("si"), "")
                    shared.setdefault(formula.get("si"), text)
                    stored = cell.findtext("{*}v")
                    formulas[title, cell.get("r")] = (
                        text,
                        stored if stored or cell.get("t") == "str" else None,
                    )
                row.clear()
    return formulas


def bad_looks(page: Page, texts: dict[str, str]) -> Iterator[tuple[str, Kind, str]]:
    page.runs = [run for run in page.runs if not run.text.startswith(NOTE)]
    if not page.runs:
        return
    grid = Grid(page)
    for run in page.runs:
        if re.fullmatch("#{3,}", run.text):
            yield grid.cell_of(run), "clipped", "The number shows as ###. Widen its column."
    # LibreOffice does not even draw the end of a long text that has no room.
    drawn, at = plain("".join(run.text for run in page.runs)), 0
    starts = {grid.cell_of(run) for run in page.runs}
    cut_rows = set()
    for cell, text in texts.items():
        if (found := drawn.find(plain(text), at, at + 2000)) >= 0:
            at = found
        elif cell in starts and plain(text) not in drawn:
            cut_rows.add(cell.lstrip(ascii_uppercase))
            yield cell, "clipped", CUT_OFF
    # A very wide sheet is scaled down to fit its page.
    for run, fault in check_lettering(page, LEAST_SIZE if max(page.box) < 6500 else 0):
        # The last letter of a text that is cut off is drawn, unseen, into the next cell.
        is_spill = "printed over" in fault.message and grid.cell_of(run).lstrip(ascii_uppercase) in cut_rows
        if fault.kind not in ("placeholder", "formula") and not is_spill:
            is_cut = fault.kind in ("clipped", "overflow")
            message = CUT_OFF if is_cut else fault.message
            yield grid.cell_of(run), "clipped" if is_cut else fault.kind, message


class Grid:
    """Tells a cell's address from the headings that were rendered along the top and the left of the page."""

    def __init__(self, page: Page) -> None:
        top = min(page.runs, key=lambda run: run.box.top).box.middle[1]
        self.column_edges = sorted(
            {
                edge
                for item in page.drawings
                if item.box.top < top < item.box.bottom
                for edge in (item.box.left, item.box.right)
            }
        )
        left = self.column_edges[0] + 10 if self.column_edges else 0
        self.row_edges = sorted(
            {
                edge
                for item in page.drawings
                if item.box.left < left < item.box.right
                for edge in (item.box.top, item.box.bottom)
            }
        )
        self.columns: dict[int, str] = defaultdict(str)
        self.rows: dict[int, str] = defaultdict(str)
        for glyph in (glyph for run in page.runs for glyph in run.glyphs):
            if glyph.box.top < top < glyph.box.bottom:
                self.columns[bisect(self.column_edges, glyph.box.middle[0])] += glyph.text
        for run in page.runs:
            row = bisect(self.row_edges, run.box.middle[1])
            if run.box.left < left + 10 and row not in self.rows:
                self.rows[row] = "".join(
                    glyph.text
                    for glyph in run.glyphs
                    if bisect(self.column_edges, glyph.box.middle[0]) not in self.columns
                )

    def cell_of(self, run: Run) -> str:
        x, y = next((glyph for glyph in run.glyphs if glyph.is_seen), run.glyphs[0]).box.middle
        return self.columns.get(bisect(self.column_edges, x), "") + self.rows.get(bisect(self.row_edges, y), "")
