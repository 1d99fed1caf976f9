"""Reads a sheet's rows as a stream, so that the first come at once however many follow."""

import datetime
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, iterparse

from .model import CellError, Row, Value, column_index, letters
from .package import Package, Style, is_on, rich_text

REFERENCE = re.compile(r'"[^"]*"|(?<![\w.])(\$?)([A-Z]{1,3})(\$?)(\d{1,7})(?![\w(])')
PLAIN = Style()


class NotComputed(CellError):
    """A formula that was saved without its result. Its text is the formula."""


class RowReader:
    def __init__(self, package: Package) -> None:
        self.package, self.styles = package, package.styles
        # Programs that cannot compute store 0 for every formula, and ask whoever opens the file to.
        self.distrusts_zero = is_on(package.setting("calcPr", "fullCalcOnLoad")) and not package.is_computed
        self.shared: dict[str | None, tuple[str, int, int]] = {}
        self.lacks_values = False

    def rows(self, member: str) -> Iterator[Row]:
        number, builder, parent = 0, TreeBuilder(), None
        # A handle on the growing tree, so that the rows which were read can be let go.
        holder = builder.start("holder", {})
        for _, element in iterparse(self.package.archive.open(member), parser=XMLParser(target=builder)):
            if element.tag.endswith("}row"):
                number = int(element.get("r") or number + 1)
                yield self.row(element, number)
                if parent is None:
                    parent = holder.find(".//{*}sheetData")
                (element if parent is None else parent).clear()
            elif element.tag.endswith("}sheetData"):
                return

    def row(self, element: Element, number: int) -> Row:
        row = Row(number, [], is_hidden=is_on(element.get("hidden")))
        values, column = row.values, -1
        for cell in element:
            place = cell.get("r")
            column = column_index(place.rstrip("0123456789")) if place else column + 1
            if not len(cell):
                continue
            style = self.styles.get(cell.get("s"), PLAIN)
            value = self.value(cell, style, row, column)
            if value is None or value == "":
                continue
            if column == len(values):
                values.append(value)
            else:
                values.extend([None] * (column + 1 - len(values)))
                values[column] = value
            if style is not PLAIN:
                row.is_struck |= style.is_struck
                row.is_bold |= style.is_bold and not isinstance(value, str)
        return row

    def value(self, cell: Element, style: Style, row: Row, column: int) -> Value:
        kind, stored, formula = cell.get("t"), None, None
        for child in cell:
            tag = child.tag[-2:]
            if tag == "}v":
                stored = child.text
            elif tag == "}f":
                formula = child
            elif tag == "is":
                return rich_text(child)
        if formula is not None:
            text = self.formula(formula, row, column)
            if (not stored and kind != "str") or (stored == "0" and kind in (None, "n") and self.distrusts_zero):
                self.lacks_values = True
                return NotComputed(f"={text}")
        if not stored:
            return None
        if kind is None or kind == "n":
            return style.meaning(float(stored)) if style.meaning else float(stored)
        if kind == "s":
            return self.package.string(int(stored))
        if kind == "e":
            return "[Not shown: a picture in the cell]" if cell.get("vm") and formula is None else CellError(stored)
        if kind == "d":
            return datetime.datetime.fromisoformat(stored) if "-" in stored else datetime.time.fromisoformat(stored)
        return is_on(stored) if kind == "b" else stored

    def formula(self, element: Element, row: Row, column: int) -> str:
        """A formula that was filled down or across is stored once, in its first cell."""
        text = element.text or ""
        if element.get("t") == "shared":
            if text:
                self.shared[element.get("si")] = (text, row.number, column)
            elif first := self.shared.get(element.get("si")):
                text = moved(first[0], row.number - first[1], column - first[2])
        if letters(column) in text:
            row.formulas[column] = text
        return text


def moved(formula: str, down: int, across: int) -> str:
    def move(found: re.Match[str]) -> str:
        if not found[2] or (len(found[2]), found[2]) > (3, "XFD"):
            return found[0]
        column = found[2] if found[1] else letters(max(column_index(found[2]) + across, 0))
        return f"{found[1]}{column}{found[3]}{int(found[4]) + (0 if found[3] else down)}"

    return REFERENCE.sub(move, formula)
