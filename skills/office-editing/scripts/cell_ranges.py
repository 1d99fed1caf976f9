"""Which cells a change reaches, and which it must leave alone."""

from cell_input import to_formula
from common import Problem
from office_package import select
from openpyxl.formula.translate import Translator
from sheet_cells import Area, Sheet, Spot, area_of, name_of
from stored_values import location_of

MOST_CELLS = 200_000


def spread(given: object, area: Area) -> dict[Spot, object]:
    """A list of rows starts at the top left. One value fills the range, and a formula adapts as it does in Excel."""
    if isinstance(given, list):
        is_column = area.left == area.right and area.top < area.bottom
        rows = (
            given if all(isinstance(row, list) for row in given) else [[one] for one in given] if is_column else [given]
        )
        entries = {
            (area.top + down, area.left + across): value
            for down, row in enumerate(rows)
            for across, value in enumerate(row)
        }
        if not entries or (area[:2] != area[2:] and not all(map(area.holds, entries))):
            raise Problem(f"The values do not fit {area}.")
        return entries
    if (area.bottom - area.top + 1) * (area.right - area.left + 1) > MOST_CELLS:
        raise Problem(f"{area} has over {MOST_CELLS:,} cells.")
    if isinstance(given, str) and given.startswith("="):
        formula = Translator(f"={to_formula(given)}", name_of(area[:2]))
        return {spot: formula.translate_formula(name_of(spot)) for spot in area.spots()}
    return dict.fromkeys(area.spots(), given)


def widen(sheet: Sheet, row: int, column: int) -> None:
    """Some readers go no further than the size that a sheet declares."""
    for size in select(sheet.root, "x:dimension"):
        if not (area := area_of(size.get("ref"))).holds((row, column)):
            size.set("ref", str(Area(1, 1, max(area.bottom, row), max(area.right, column))))


def guarded_areas(sheet: Sheet) -> list[tuple[Area, str]]:
    """Where a value would be hidden or overwritten, or would make Excel call the file damaged."""
    package, areas = sheet.book.package, []
    for area in map(area_of, select(sheet.root, "x:mergeCells/x:mergeCell/@ref")):
        reason = f"is merged into {name_of(area[:2])}. Set that cell"
        areas += [(area._replace(left=area.left + 1), reason), (area._replace(top=area.top + 1), reason)]
    for ref in select(sheet.root, "x:sheetData/x:row/x:c/x:f[@t = 'array' or @t = 'dataTable']/@ref[contains(., ':')]"):
        areas.append((area_of(ref), f"is part of the array formula in {ref}. Change its inputs"))
    for table in map(package.xml, package.linked(sheet.part, "table")):
        if table.get("headerRowCount") != "0":
            area = area_of(table.get("ref"))
            areas.append(
                (
                    area._replace(bottom=area.top),
                    f"heads the table {table.get('displayName')}, and formulas go by that name",
                )
            )
    for pivot in map(package.xml, package.linked(sheet.part, "pivotTable")):
        areas.append((location_of(pivot), f'is part of the pivot table "{pivot.get("name")}". Change its source'))
    return areas
