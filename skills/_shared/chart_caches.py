"""A chart keeps a copy of its figures, which viewers draw without looking at the cells."""

from collections.abc import Sequence
from functools import cache

from office_package import Element, make, remove, select, tag
from sheet_cells import AREA, Book, Spot, Value, area_of, spelled, unquoted


def charted_values(book: Book) -> dict[Element, list[Value]]:
    """What the cells hold, for each reference of a chart to a plain range."""

    @cache
    def values_in(sheet: str) -> dict[Spot, Value]:
        return book.sheets[sheet].values()

    package, found = book.package, {}
    sheets = package.linked(package.main, "worksheet", "chartsheet")
    drawings = [drawing for sheet in sheets for drawing in package.linked(sheet, "drawing")]
    for chart in (chart for drawing in drawings for chart in package.linked(drawing, "chart")):
        for reference in select(package.xml(chart), "self::*[not(c:pivotSource)]//*[self::c:numRef or self::c:strRef]"):
            sheet, _, cells = reference.findtext(tag("c:f"), "").rpartition("!")
            if unquoted(sheet) in book.sheets and AREA.fullmatch(cells):
                found[reference] = [values_in(unquoted(sheet)).get(spot) for spot in area_of(cells).spots()]
    return found


def write_cache(reference: Element, values: Sequence[Value]) -> None:
    is_numeric = reference.tag == tag("c:numRef")
    if is_numeric and reference.getparent().tag == tag("c:cat") and any(type(value) is str for value in values):
        # Labels that were declared as numbers would show as 1, 2, 3.
        remove(*select(reference, "c:numCache"))
        reference.tag, is_numeric = tag("c:strRef"), False
    name = "c:numCache" if is_numeric else "c:strCache"
    if not select(reference, name):
        reference.insert(1, make(name))
    [kept] = select(reference, name)
    remove(*select(kept, "c:ptCount | c:pt"))
    points = [
        make("c:pt", {"idx": index}, make("c:v", text=spelled(value)))
        for index, value in enumerate(values)
        if value is not None and not (is_numeric and isinstance(value, str))
    ]
    start = len(select(kept, "c:formatCode"))
    kept[start:start] = [make("c:ptCount", {"val": len(values)}), *points]
