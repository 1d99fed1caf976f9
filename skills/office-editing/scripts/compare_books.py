"""The cells that differ between two versions of a workbook: first errors, then what was typed, then what followed."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from cell_input import Formats
from office_package import Package
from openpyxl.formula.translate import Translator
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel
from row_moves import Move
from sheet_cells import FORMULA, Book, ErrorValue, Sheet, Spot, Value, name_of

type Content = tuple[str, Value, str]
"""A formula, a value and a style."""

EMPTY: Content = "", None, "0"


def compare_books(old: Package, new: Package, moves: Sequence[Move]) -> Iterator[str]:
    before, after = Book(old), Book(new)
    for move in moves:
        what = f"inserted below row {move.after}" if move.by > 0 else f"deleted from row {move.after + 1}"
        yield f"{move.sheet}: {abs(move.by)} {'row' if abs(move.by) == 1 else 'rows'} {what}. References follow."
    yield from (f"The sheet {name} was removed." for name in before.sheets if name not in after.sheets)
    ranked: list[tuple[int, str]] = []
    formats = Formats(before), Formats(after)
    for name, sheet in after.sheets.items():
        earlier = before.sheets.get(name)
        if not earlier:
            yield f"The sheet {name} is new."
        elif old.read(earlier.part) == new.read(sheet.part) and same_strings(old, new):
            continue
        was, now = contents_of(earlier, moves) if earlier else {}, contents_of(sheet, ())
        for spot in sorted(was.keys() | now.keys()):
            one, other = was.get(spot, EMPTY), now.get(spot, EMPTY)
            if one[:2] == other[:2] and isinstance(one[1], bool) == isinstance(other[1], bool):
                continue
            follows = bool(other[0]) and one[0] == other[0]
            sides = (
                shown(content, style, with_formula=not follows)
                for content, style in zip((one, other), formats, strict=True)
            )
            line = f"{name}!{name_of(spot)}: {' → '.join(sides)}{' (computed)' * follows}"
            ranked.append((0 if isinstance(other[1], ErrorValue) else 1 + follows, line))
    yield from (line for _, line in sorted(ranked, key=lambda pair: pair[0]))


def same_strings(old: Package, new: Package) -> bool:
    before, after = ([one.read(part) for part in one.linked(one.main, "sharedStrings")] for one in (old, new))
    return before == after


def contents_of(sheet: Sheet, moves: Sequence[Move]) -> dict[Spot, Content]:
    """As they would be after those moves."""
    contents, shared = {}, {}
    for (row, column), cell in sheet.stream():
        formula, text = cell.find(FORMULA), cell.findtext(FORMULA, "")
        if formula is not None and formula.get("t") == "shared":
            if text:
                shared[formula.get("si")] = Translator(f"={text}", name_of((row, column)))
            text = shared[formula.get("si")].translate_formula(name_of((row, column)))[1:]
        moved: int | None = row
        for move in moves:
            text = text and move.formula(text, sheet.name, moved or 0)
            moved = move.row(moved) if moved and move.sheet == sheet.name else moved
        if moved:
            contents[moved, column] = text, sheet.book.value_of(cell), cell.get("s", "0")
    return contents


def shown(content: Content, formats: Formats, *, with_formula: bool) -> str:
    formula, value, style = content
    text = "empty" if value is None else str(value).upper()
    if type(value) is str:
        text = f'"{value[:80]}"'
    elif isinstance(value, float):
        date = from_excel(value, formats.epoch) if 0 < value < 2e6 and is_date_format(formats.code_of(style)) else None
        text = str(date).removesuffix(" 00:00:00") if isinstance(date, datetime) else f"{value:.15g}"
    return f"={formula} ({text})" if formula and with_formula else text
