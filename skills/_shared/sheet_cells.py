"""The cells of a workbook, read and written in its own XML."""

import io
import re
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from common import Problem
from lxml import etree
from office_package import Element, Package, make, remove, select, tag
from openpyxl.formula.translate import Translator
from openpyxl.utils import column_index_from_string, get_column_letter

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
CELL, FORMULA, VALUE, INLINE = tag("x:c"), tag("x:f"), tag("x:v"), tag("x:is")
AREA = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})(?::\$?([A-Z]{1,3})\$?(\d{1,7}))?")


class ErrorValue(str):
    """Such as #DIV/0!, as a result and not as text."""


type Value = str | float | bool | None
type Spot = tuple[int, int]
"""A row and a column, from 1."""


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    def holds(self, spot: Spot) -> bool:
        return self.top <= spot[0] <= self.bottom and self.left <= spot[1] <= self.right

    def spots(self) -> Iterator[Spot]:
        return (
            (row, column) for row in range(self.top, self.bottom + 1) for column in range(self.left, self.right + 1)
        )

    def __str__(self) -> str:
        return f"{name_of(self[:2])}:{name_of(self[2:])}"


def area_of(text: str) -> Area:
    if found := AREA.fullmatch(text.strip().upper()):
        top, bottom = sorted((int(found[2]), int(found[4] or found[2])))
        left, right = sorted(map(column_index_from_string, (found[1], found[3] or found[1])))
        if top > 0 and bottom <= LAST_ROW and right <= LAST_COLUMN:
            return Area(top, left, bottom, right)
    raise Problem(f'"{text}" is not a cell or a range, such as B2 or B2:D5.')


def name_of(spot: Spot) -> str:
    return f"{get_column_letter(spot[1])}{spot[0]}"


def cells_in(row: Element, number: int) -> Iterator[tuple[Spot, Element]]:
    column = 0
    for cell in row.iterchildren(CELL):
        # A writer may leave out the address of a cell that follows the last.
        name = cell.get("r")
        column = column_index_from_string(name.rstrip("0123456789")) if name else column + 1
        yield (number, column), cell


def text_of(holder: Element) -> str:
    """Without the readings that Japanese text carries."""
    return "".join(one.text or "" for one in holder.iter(tag("x:t")) if one.getparent().tag != tag("x:rPh"))


class Sheet:
    def __init__(self, book: "Book", name: str, part: str) -> None:
        self.book, self.name, self.part = book, name, part

    @property
    def root(self) -> Element:
        return self.book.package.xml(self.part)

    def stream(self) -> Iterator[tuple[Spot, Element]]:
        """For reading only. It holds one row at a time."""
        number = 0
        source = io.BytesIO(self.book.package.read(self.part))
        for _, row in etree.iterparse(source, tag=tag("x:row"), resolve_entities=False):
            number = int(row.get("r", number + 1))
            yield from cells_in(row, number)
            row.clear()

    def values(self) -> dict[Spot, Value]:
        return {spot: value for spot, cell in self.stream() if (value := self.book.value_of(cell)) is not None}

    @cached_property
    def rows(self) -> dict[int, Element]:
        rows, number = {}, 0
        for row in select(self.root, "x:sheetData/x:row"):
            number = int(row.get("r", number + 1))
            rows[number] = row
        return rows

    def cells(self) -> Iterator[tuple[Spot, Element]]:
        return (found for number, row in self.rows.items() for found in cells_in(row, number))

    def find(self, spot: Spot) -> Element | None:
        row = self.rows.get(spot[0])
        return None if row is None else next((cell for at, cell in cells_in(row, spot[0]) if at == spot), None)

    def cell(self, spot: Spot) -> Element:
        """Made if it is not there."""
        if (found := self.find(spot)) is not None:
            return found
        number = spot[0]
        if number not in self.rows:
            above = next((self.rows[at] for at in range(number - 1, 0, -1) if at in self.rows), None)
            self.rows[number] = make("x:row", {"r": number})
            if above is None:
                self.root.find(tag("x:sheetData")).insert(0, self.rows[number])
            else:
                above.addnext(self.rows[number])
        row, cell = self.rows[number], make("x:c", {"r": name_of(spot)})
        row.attrib.pop("spans", None)
        row.insert(bisect([at for at, _ in cells_in(row, number)], spot), cell)
        return cell

    def unshare(self, group: str | None = None) -> None:
        """Gives each cell of a shared formula, or of all, a text of its own, so that one can change alone."""
        shared = [(at, one) for at, cell in self.cells() for one in cell.iterfind(f"{FORMULA}[@t='shared']")]
        firsts = {one.get("si"): Translator(f"={one.text}", name_of(at)) for at, one in shared if one.text}
        for spot, formula in shared:
            if group in (None, formula.get("si")):
                formula.text = firsts[formula.get("si")].translate_formula(name_of(spot))[1:]
                for name in ("t", "si", "ref"):
                    formula.attrib.pop(name, None)


class Book:
    def __init__(self, package: Package) -> None:
        self.package, self.root = package, package.xml(package.main)
        parts = {link.id: link.part for link in package.links(package.main) if link.kind == "worksheet"}
        listed = [(one.get("name"), one.get(tag("r:id"))) for one in select(self.root, "x:sheets/x:sheet")]
        self.sheets = {name: Sheet(self, name, parts[key]) for name, key in listed if key in parts}

    @cached_property
    def strings(self) -> list[Element]:
        return [
            one for part in self.package.linked(self.package.main, "sharedStrings") for one in self.package.xml(part)
        ]

    def sheet(self, name: str) -> Sheet:
        for sheet in self.sheets.values():
            if sheet.name.strip().casefold() in (name.strip().casefold(), unquoted(name).strip().casefold()):
                return self.sheets.get(unquoted(name), sheet)
        raise Problem(f'There is no sheet "{name}". The sheets are: {", ".join(self.sheets)}.')

    def value_of(self, cell: Element) -> Value:
        kind, stored = cell.get("t", "n"), cell.findtext(VALUE)
        if kind == "inlineStr":
            return text_of(cell)
        if stored is None or (not stored and kind != "str"):
            return None
        if kind == "s":
            return text_of(self.strings[int(stored)])
        readers = {"n": float, "b": lambda text: text in ("1", "true"), "e": ErrorValue}
        value: Value = readers.get(kind, str)(stored)  # type: ignore[operator]
        return value


def unquoted(sheet: str) -> str:
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet


def store(cell: Element, value: Value) -> None:
    """Keeps the cell's formula and its format."""
    remove(*cell.findall(VALUE), *cell.findall(INLINE))
    for name in ("t", "vm"):
        cell.attrib.pop(name, None)
    if value is None:
        return
    has_formula = cell.find(FORMULA) is not None
    if isinstance(value, ErrorValue | bool):
        cell.set("t", "b" if isinstance(value, bool) else "e")
    elif isinstance(value, str):
        cell.set("t", "str" if has_formula else "inlineStr")
    if cell.get("t") == "inlineStr":
        # In the cell, so that the workbook's list of strings stays as it is.
        cell.insert(0, make("x:is", None, make("x:t", {"xml:space": "preserve"}, text=str(value))))
    else:
        cell.insert(int(has_formula), make("x:v", text=spelled(value)))


def spelled(value: str | float) -> str:
    return value if isinstance(value, str) else repr(float(value)).removesuffix(".0")
