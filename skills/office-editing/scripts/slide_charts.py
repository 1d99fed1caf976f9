"""A slide's chart has its figures twice: in itself, and in the workbook that "Edit Data" opens."""

import io
import re
from typing import Any

from chart_caches import write_cache
from common import Problem
from office_package import Element, Package, remove, select, tag
from sheet_cells import FORMULA, Area, Book, Value, area_of, name_of, store
from slide_axes import as_days, figures_of, free_ends, outgrown_ends, refuse_stale_labels

#: Each comma after the last digit divides by a thousand, as in `0.0,,"M"`.
SCALED = re.compile(r"[0#](?:\.([0#]{1,9}))?(,{1,4})(?![0#,])")


def series_of(chart: Element) -> dict[str, Element]:
    found = select(chart, "//c:ser")
    return {"".join(select(one, "c:tx//c:v/text()")) or f"Series {at}": one for at, one in enumerate(found, 1)}


def set_chart_data(package: Package, part: str, series: dict[str, Any], labels: list[Any] | None) -> None:
    chart = package.xml(part)
    known, labels = series_of(chart), labels and as_days(chart, labels)
    if unknown := [name for name in series if name not in known]:
        raise Problem(f'The chart has no series "{unknown[0]}". It has: {", ".join(known)}.')
    wanted: dict[Element, list[Value]] = {}
    for name, element in known.items():
        values, places = (
            select(element, path) for path in ("c:val/c:numRef | c:yVal/c:numRef", "c:cat/*[c:f] | c:xVal/*[c:f]")
        )
        if not values or (labels and (not places or places[0].tag == tag("c:multiLvlStrRef"))):
            raise Problem("The chart's figures or labels are not in plain ranges, so they cannot be set here.")
        had = len(list(area_in(values[0]).spots()))
        given = series.get(name)
        if name in series and not (
            isinstance(given, list) and all(type(one) in (int, float, type(None)) for one in given)
        ):
            raise Problem(f'The series "{name}" must be a list of numbers.')
        if (count := had if given is None else len(given)) != (needed := len(labels) if labels else had):
            raise Problem(
                f'The series "{name}" has {count} values for {needed} labels. '
                'To change their number, give "labels" and every series.'
            )
        wanted |= ({} if given is None else {values[0]: given}) | ({places[0]: labels} if labels else {})
    if not (embedded := package.linked(part, "package")):
        raise Problem("The chart's data is in another file, which would overwrite these figures. Change them there.")
    book = Book(Package(io.BytesIO(package.read(embedded[0])), "The chart's workbook"))
    # An axis that cut the old figures off was meant to.
    before, meant = figures_of(chart), outgrown_ends(chart)
    for reference, data in wanted.items():
        write_cells(book, reference, data)
        write_cache(reference, data)
    refuse_stale_labels(chart, before)
    drop_coarse_formats(chart)
    free_ends(package, part, [end for end in outgrown_ends(chart) if end not in meant])
    book.package.pack(content := io.BytesIO())
    package.write(embedded[0], content.getvalue())


def drop_coarse_formats(chart: Element) -> None:
    """A format in thousands would print 500 as 1k."""
    texts = select(chart, "//c:val//c:v/text() | //c:yVal//c:v/text()")
    largest = max((abs(float(text)) for text in texts if re.fullmatch(r"-?[\d.]+(?:[eE][+-]?\d+)?", text)), default=0)
    for shown in select(chart, "//c:numFmt"):
        scaled = SCALED.search(shown.get("formatCode", ""))
        if scaled and largest < 10 * 1000 ** len(scaled[2]) / 10 ** len(scaled[1] or ""):
            shown.set("formatCode", "General")


def area_in(reference: Element) -> Area:
    return area_of(reference.findtext(tag("c:f")).rpartition("!")[2])


def write_cells(book: Book, reference: Element, values: list[Value]) -> None:
    name, old = reference.findtext(tag("c:f")).rpartition("!")[0], area_in(reference)
    sheet, is_row = book.sheet(name), old.left < old.right
    new = old._replace(right=old.left + len(values) - 1) if is_row else old._replace(bottom=old.top + len(values) - 1)
    for spot, value in (dict.fromkeys(old.spots()) | dict(zip(new.spots(), values, strict=True))).items():
        cell = sheet.cell(spot)
        if cell.find(FORMULA) is not None:
            raise Problem(f"The chart's workbook computes {name_of(spot)} by a formula, which this would overwrite.")
        store(cell, value)
    if new != old:
        corners = (name_of(spot).replace(str(spot[0]), f"${spot[0]}") for spot in (new[:2], new[2:]))
        reference.find(tag("c:f")).text = f"{name}!${':$'.join(corners)}"
        remove(*select(sheet.root, "x:dimension"))
        for table in map(book.package.xml, book.package.linked(sheet.part, "table")):
            for sized in select(table, ". | x:autoFilter"):
                sized.set(
                    "ref",
                    str(area_of(sized.get("ref"))._replace(bottom=max(new.bottom, old.top + 1)))
                    if not is_row
                    else sized.get("ref"),
                )
