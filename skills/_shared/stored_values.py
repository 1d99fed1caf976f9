"""Brings a workbook's stored results up to date. LibreOffice computes them, but its own file is only read."""

import math
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from chart_caches import charted_values, write_cache
from common import Problem
from office_package import Element, Package, make, select
from sheet_cells import FORMULA, Area, Book, ErrorValue, Sheet, Spot, Value, area_of, name_of, store

HAS_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
VOLATILE = re.compile(r"\b(?:NOW|TODAY|RAND|RANDBETWEEN)\(")


def store_values(path: str | Path) -> list[str]:
    """For a workbook that was just written. Returns what its reader should be told."""
    package = Package(path)
    notes = Calculation(Book(package), is_new=True).finish()
    package.save(path)
    return notes


class Calculation:
    """Begun before an edit and finished after it, so that only the results which the edit changes are written."""

    def __init__(self, book: Book, *, is_new: bool = False) -> None:
        self.book = book
        self.charted = {} if is_new else charted_values(book)
        self.sources = {table: source_values(book, table) for _, table in pivots_of(book)}
        self.before: dict[Element, Value] = {}
        self.pivots_before: dict[tuple[str, str], list[Value]] = {}
        if not is_new and (self.sources or any(results_of(book))):
            computed = compute(book)
            self.before = {cell: value for _, _, cell, value in computed_results(book, computed)}
            self.pivots_before = pivot_outputs(computed)

    def finish(self) -> list[str]:
        notes = []
        if self.sources or any(results_of(self.book)):
            computed = compute(self.book)
            notes = [*self.store_results(computed), *self.refresh_pivots(computed)]
        for reference, values in charted_values(self.book).items():
            if values != self.charted.get(reference) or not select(reference, "*/c:pt"):
                write_cache(reference, values)
        return notes

    def store_results(self, computed: Book) -> Iterator[str]:
        doubtful = []
        is_manual = bool(select(self.book.root, "x:calcPr[@calcMode = 'manual']"))
        has_zeros = asks_for_computing(self.book)
        for sheet, spot, cell, value in computed_results(self.book, computed):
            stored, before = self.book.value_of(cell), self.before.get(cell)
            if cell in self.before and stored is not None and not (has_zeros and not stored):
                # Excel stored that. Where LibreOffice disagreed before the edit, it cannot be believed after it.
                cannot = isinstance(before, ErrorValue) and not isinstance(stored, ErrorValue)
                may_differ = is_manual or VOLATILE.search(cell.findtext(FORMULA, ""))
                spills = cell.get("cm") and select(cell, "x:f[contains(@ref, ':')]")
                if cannot or spills or not (may_differ or is_same(stored, before)):
                    doubtful.append(f"{sheet.name}!{name_of(spot)}")
                if cannot or (is_same(value, before) and not is_manual):
                    continue
            if not is_same(value, stored):
                store(cell, value)
        if doubtful:
            ask_to_compute_on_opening(self.book)
            which = ", ".join(doubtful[:8]) + (f" and {len(doubtful) - 8:,} more" if len(doubtful) > 8 else "")
            yield (
                f"Do not quote {which}: LibreOffice does not arrive at what was stored there, or the result is random "
                "or may spill further. Excel will compute them when the file is opened."
            )

    def refresh_pivots(self, computed: Book) -> Iterator[str]:
        outputs = pivot_outputs(computed)
        for sheet, table in pivots_of(self.book):
            if table in self.sources and self.sources[table] == source_values(self.book, table):
                continue
            package, root = self.book.package, self.book.package.xml(table)
            for definition in package.linked(table, "pivotCacheDefinition"):
                package.xml(definition).set("refreshOnLoad", "1")
            key = sheet.name, root.get("name")
            if not carry_over(sheet, location_of(root), self.pivots_before.get(key, []), outputs.get(key, [])):
                yield f'The pivot table "{key[1]}" on {key[0]} keeps its old figures until Excel opens the file.'


def compute(book: Book) -> Book:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "edited.xlsx"), Path(folder, "computed.xlsx")
        book.package.pack(source)
        done = subprocess.run(["office-convert", source, target], capture_output=True, text=True, check=False)
        if done.returncode:
            raise Problem(f"The formulas could not be computed. {done.stderr.strip().rpartition(chr(10))[2]}")
        return Book(Package(target))


def results_of(book: Book) -> Iterator[tuple[Sheet, Spot, Element]]:
    """The cells with a formula, and the further cells that an array formula fills."""
    for sheet in book.sheets.values():
        if HAS_FORMULA.search(book.package.read(sheet.part)):
            arrays = select(sheet.root, "x:sheetData/x:row/x:c/x:f[@t = 'array' or @t = 'dataTable']/@ref")
            filled = {spot for area in arrays for spot in area_of(area).spots()}
            for spot, cell in sheet.cells():
                if spot in filled or cell.find(FORMULA) is not None:
                    yield sheet, spot, cell


def computed_results(book: Book, computed: Book) -> Iterator[tuple[Sheet, Spot, Element, Value]]:
    values_in = cache(lambda name: computed.sheet(name).values())
    return ((sheet, spot, cell, values_in(sheet.name).get(spot)) for sheet, spot, cell in results_of(book))


def is_same(one: Value, other: Value) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-13, abs_tol=1e-11)
    return one == other


def asks_for_computing(book: Book) -> bool:
    """Libraries that cannot compute do, and store zeros."""
    return bool(select(book.root, "x:calcPr[@fullCalcOnLoad = '1' or @fullCalcOnLoad = 'true']"))


def ask_to_compute_on_opening(book: Book) -> None:
    if not select(book.root, "x:calcPr"):
        select(book.root, "x:sheets | x:functionGroups | x:externalReferences | x:definedNames")[-1].addnext(
            make("x:calcPr")
        )
    select(book.root, "x:calcPr")[0].set("fullCalcOnLoad", "1")


def pivots_of(book: Book) -> list[tuple[Sheet, str]]:
    return [(sheet, table) for sheet in book.sheets.values() for table in book.package.linked(sheet.part, "pivotTable")]


def location_of(pivot: Element) -> Area:
    return area_of(select(pivot, "x:location/@ref")[0])


def source_values(book: Book, pivot: str) -> list[list[Value]]:
    """Of the range or the table that it sums up. For any other source, of the whole workbook."""
    definitions = [book.package.xml(part) for part in book.package.linked(pivot, "pivotCacheDefinition")]
    for source in (source for root in definitions for source in select(root, "x:cacheSource/x:worksheetSource")):
        for sheet in book.sheets.values():
            tables = [book.package.xml(part) for part in book.package.linked(sheet.part, "table")]
            areas = [table.get("ref") for table in tables if table.get("displayName") == source.get("name")]
            if areas := areas or (
                [source.get("ref")] if source.get("sheet") == sheet.name and source.get("ref") else []
            ):
                area = area_of(areas[0])
                return [[value for spot, value in sheet.values().items() if area.holds(spot)]]
    return [list(sheet.values().values()) for sheet in book.sheets.values()]


def pivot_outputs(computed: Book) -> dict[tuple[str, str], list[Value]]:
    outputs = {}
    for sheet, table in pivots_of(computed):
        root, values = computed.package.xml(table), sheet.values()
        outputs[sheet.name, root.get("name")] = [values.get(spot) for spot in location_of(root).spots()]
    return outputs


def carry_over(sheet: Sheet, area: Area, before: list[Value], after: list[Value]) -> bool:
    """LibreOffice may lay a pivot table out differently, so each figure is found by the value that it had."""
    if not before or len(before) != len(after):
        return False
    became: dict[str, set[Value]] = defaultdict(set)
    for old, new in zip(before, after, strict=True):
        if isinstance(old, float) and isinstance(new, float):
            became[f"{old:.12g}"].add(new)
        elif old != new:
            return False
    figures = {}
    for index, spot in enumerate(area.spots()):
        if (cell := sheet.find(spot)) is not None and isinstance(old := sheet.book.value_of(cell), float):
            is_in_place = len(before) == (area.bottom - area.top + 1) * (area.right - area.left + 1) and is_same(
                before[index], old
            )
            figures[cell] = {after[index]} if is_in_place else became[f"{old:.12g}"]
    if any(len(values) != 1 for values in figures.values()):
        return False
    for cell, [value] in figures.items():
        if not is_same(value, sheet.book.value_of(cell)):
            store(cell, value)
    return True
