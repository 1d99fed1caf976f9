"""Changes to an Excel file."""

import copy
import math
import re
from typing import Any

from blanks import BLANK, Blanks
from cell_input import Formats, to_formula
from cell_ranges import guarded_areas, spread, widen
from common import Problem
from office_package import Element, Package, make, remove, select
from openpyxl.formula.translate import Translator
from row_moves import Move, move_rows
from sheet_cells import FORMULA, LAST_ROW, Area, Book, Sheet, Spot, area_of, cells_in, name_of, store
from stored_values import Calculation

SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
LONGEST_TEXT = 32_767


class BookEditor:
    def __init__(self, package: Package) -> None:
        self.package, self.book = package, Book(package)
        self.formats = Formats(self.book)
        self.calculation = Calculation(self.book)
        self.moves: list[Move] = []

    def finish(self) -> list[str]:
        return self.calculation.finish()

    def do_set(self, cells: dict[str, Any], format: str | None = None, like: str | None = None) -> None:
        model = None
        if like:
            model_sheet, model_area = self.locate(like)
            model = model_sheet.find(model_area[:2])
        guarded: dict[Sheet, list[tuple[Area, str]]] = {}
        for address, given in cells.items():
            sheet, area = self.locate(address)
            if sheet not in guarded:
                guarded[sheet] = guarded_areas(sheet)
            entries = spread(given, area)
            for spot, value in entries.items():
                for part, reason in guarded[sheet]:
                    if part.holds(spot) and (value is not None or "merged" not in reason):
                        raise Problem(f"{sheet.name}!{name_of(spot)} {reason}.")
                cell = self.cell(sheet, spot)
                if like:
                    cell.set("s", "0" if model is None else model.get("s", "0"))
                if format:
                    self.formats.apply(cell, format)
                self.write(sheet, cell, value)
            widen(sheet, max(row for row, _ in entries), max(column for _, column in entries))

    def do_insert_rows(self, sheet: str, after: int, rows: list[Any]) -> None:
        target = self.book.sheet(sheet)
        if not rows or not all(isinstance(row, list) for row in rows):
            raise Problem('"rows" must be a list of rows, such as [["North", 12]].')
        self.insert_rows(target, after, len(rows))
        given = {
            (after + down, across): value for down, row in enumerate(rows, 1) for across, value in enumerate(row, 1)
        }
        self.do_set({f"{target.name}!{name_of(spot)}": value for spot, value in given.items() if value is not None})

    def do_delete_rows(self, sheet: str, first: int, last: int | None = None) -> None:
        if (last or first) < first:
            raise Problem('"last" lies above "first".')
        self.move(Move(self.book.sheet(sheet).name, first - 1, first - 1 - (last or first)))

    def do_add_sheet(self, name: str, widths: list[float] | None = None) -> None:
        [listed] = select(self.book.root, "x:sheets")
        if not re.fullmatch(r"(?!')[^\\/?*\[\]:]{1,31}(?<!')", name):
            raise Problem("A sheet's name has at most 31 characters, and none of \\ / ? * [ ] :")
        if name.casefold() in (sheet.get("name").casefold() for sheet in listed):
            raise Problem(f'There is a sheet "{name}" already.')
        columns = [
            make("x:col", {"min": at, "max": at, "width": float(width), "customWidth": 1})
            for at, width in enumerate(widths or [], 1)
        ]
        root = make("x:worksheet", None, *([make("x:cols", None, *columns)] if columns else []), make("x:sheetData"))
        part = self.package.add("xl/worksheets/sheet1.xml", root, SHEET_TYPE)
        number, link = (
            max(int(sheet.get("sheetId")) for sheet in listed) + 1,
            self.package.link(self.package.main, part, "worksheet"),
        )
        listed.append(make("x:sheet", {"name": name, "sheetId": number, "r:id": link}))
        self.book.sheets[name] = Sheet(self.book, name, part)

    def do_fill(self, values: dict[str, Any]) -> None:
        blanks = Blanks(values)
        for sheet in self.book.sheets.values():
            rows: dict[int, dict[int, str]] = {}
            for (row, column), cell in sheet.stream():
                if cell.find(FORMULA) is None and isinstance(text := self.book.value_of(cell), str):
                    rows.setdefault(row, {})[column] = text
            for row, texts in reversed(rows.items()):
                if not any(map(BLANK.search, texts.values())):
                    continue
                items = blanks.list_in(texts.values())
                if items and len(items) > 1:
                    self.insert_rows(sheet, row, len(items) - 1)
                for down, item in enumerate(items or [{}]):
                    for column, text in texts.items():
                        if down or BLANK.search(text):
                            self.write(
                                sheet,
                                self.cell(sheet, (row + down, column)),
                                None if items == [] else filled(text, blanks, item),
                            )
        blanks.check()

    def locate(self, address: str) -> tuple[Sheet, Area]:
        names = select(self.book.root, "x:definedNames/x:definedName")
        address = next((one.text for one in names if one.get("name").casefold() == address.casefold()), address)
        name, _, cells = address.rpartition("!")
        if not name and len(self.book.sheets) > 1:
            raise Problem(
                f'"{address}" needs its sheet, as in Sheet!B2. The sheets are: {", ".join(self.book.sheets)}.'
            )
        return self.book.sheet(name) if name else next(iter(self.book.sheets.values())), area_of(cells)

    def cell(self, sheet: Sheet, spot: Spot) -> Element:
        """A new one takes the look that its row or column has for empty cells."""
        if (cell := sheet.find(spot)) is None:
            cell = sheet.cell(spot)
            of_column = "x:cols/x:col[@min <= $at and @max >= $at]/@style"
            for style in (select(cell, "../@s[../@customFormat]") + select(sheet.root, of_column, at=spot[1]))[:1]:
                cell.set("s", style)
        return cell

    def write(self, sheet: Sheet, cell: Element, value: object) -> None:
        if not isinstance(value, str | int | float | None) or (isinstance(value, float) and not math.isfinite(value)):
            raise Problem(f"A cell takes text, a number, true, false or null, not {value}.")
        if isinstance(value, str) and len(value) > LONGEST_TEXT:
            raise Problem(f"A cell takes at most {LONGEST_TEXT:,} characters.")
        if (formula := cell.find(FORMULA)) is not None:
            if formula.get("t") == "shared" and formula.text:
                sheet.unshare(formula.get("si"))
            remove(formula)
            cell.attrib.pop("cm", None)
            self.drop_calculation_order()
        self.calculation.before.pop(cell, None)
        if isinstance(value, str) and value.startswith("="):
            store(cell, None)
            cell.insert(0, make("x:f", text=to_formula(value)))
        elif isinstance(value, str):
            store(
                cell,
                value[1:]
                if value.startswith("'")
                else self.formats.to_value(cell, value, self.book.value_of(cell))
                if value
                else None,
            )
        else:
            store(cell, value)

    def drop_calculation_order(self) -> None:
        """Excel calls a file damaged if this lists a cell with no formula, and makes it anew if it is missing."""
        for link in self.package.links(self.package.main):
            if link.kind == "calcChain":
                self.package.unlink(link)

    def move(self, move: Move) -> None:
        sheet = self.book.sheets[move.sheet]
        if move.after < 0 or max([move.after, *sheet.rows]) + move.by > LAST_ROW:
            raise Problem(f"A sheet's rows go from 1 to {LAST_ROW:,}.")
        for area, reason in guarded_areas(sheet):
            is_cut = area.top <= move.after < area.bottom or (move.by < 0 and not move.row(area.top))
            if is_cut and "merged" not in reason:
                raise Problem(f"{sheet.name}!{area} {reason}.")
        for table in map(self.package.xml, self.package.linked(sheet.part, "table")):
            area, totals = area_of(table.get("ref")), int(table.get("totalsRowCount", 0))
            if not move.span(min(area.top + 1, area.bottom), area.bottom - totals, grows=False) or (
                totals and not move.row(area.bottom)
            ):
                raise Problem(f"The table {table.get('displayName')} must keep a row, and its totals. Empty the cells.")
        move_rows(self.book, move)
        self.drop_calculation_order()
        self.moves.append(move)

    def insert_rows(self, sheet: Sheet, after: int, count: int) -> None:
        """They get the look and the formulas of the row above."""
        sheet.unshare()
        models = list(cells_in(sheet.rows[after], after)) if after in sheet.rows else []
        # A balance that builds on the row above has to build on the last new row.
        chained = {
            spot
            for spot, cell in models
            if (below := sheet.find((after + 1, spot[1]))) is not None
            and below.findtext(FORMULA) == filled_down(cell, spot, 1)
        }
        self.move(Move(sheet.name, after, count))
        for down in range(1, count + 1):
            for spot, model in models:
                cell = sheet.cell((after + down, spot[1]))
                cell.set("s", model.get("s", "0"))
                cell.getparent().attrib.update(
                    {key: value for key, value in model.getparent().items() if key not in ("r", "spans", "hidden")}
                )
                if formula := filled_down(model, spot, down):
                    cell.append(make("x:f", text=formula))
            for merge in select(sheet.root, "x:mergeCells/x:mergeCell"):
                if (area := area_of(merge.get("ref"))).top == area.bottom == after:
                    merge.addnext(twin := copy.deepcopy(merge))
                    twin.set("ref", str(area._replace(top=after + down, bottom=after + down)))
                    merge.getparent().attrib.pop("count", None)
        for spot, model in models:
            if spot in chained and (formula := filled_down(model, spot, count + 1)):
                sheet.cell((after + count + 1, spot[1])).find(FORMULA).text = formula


def filled_down(cell: Element, spot: Spot, rows: int) -> str:
    formula = cell.findtext(FORMULA)
    return str(Translator(f"={formula}", name_of(spot)).translate_formula(row_delta=rows)[1:]) if formula else ""


def filled(text: str, blanks: Blanks, item: dict[str, Any] | None) -> object:
    """A blank alone in its cell keeps the type of its value. What fills a template is never a formula."""
    whole = BLANK.fullmatch(text.strip())
    value = blanks.value(whole[1], item) if whole else BLANK.sub(lambda found: blanks.text(found[1], item), text)
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "'")) else value
