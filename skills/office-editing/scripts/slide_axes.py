"""What a slide's chart has fixed for its old figures: the ends of its axes, typed labels, and lines drawn over it."""

import re
from collections import defaultdict
from datetime import date
from typing import Any

from common import Problem
from office_package import Element, Package, remove, select
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

WAY_OUT = "If the slides skill made the deck, change its Markdown and make it again. Else change the chart's XML."


def as_days(chart: Element, labels: list[Any]) -> list[Any]:
    """An axis of dates has no place for a text."""
    if not select(chart, "//c:dateAx") or not select(chart, "//c:cat/c:numRef"):
        return labels
    epoch = MAC_EPOCH if select(chart, "c:date1904[@val = '1' or @val = 'true']") else WINDOWS_EPOCH

    def day(label: Any) -> Any:
        if not isinstance(label, str):
            return label
        try:
            return to_excel(date.fromisoformat(f"{label}-01" if re.fullmatch(r"\d{4}-\d\d", label) else label), epoch)
        except ValueError:
            raise Problem(f'The chart\'s labels are dates. Write "{label}" as 2025-03 or 2025-03-14.') from None

    return list(map(day, labels))


def points_of(series: Element, *holders: str) -> dict[int, float]:
    points = (point for holder in holders for point in select(series, f"{holder}//c:numCache/c:pt"))
    return {int(point.get("idx")): float(point[0].text) for point in points if is_number(point[0].text or "")}


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+([eE][-+]?\d+)?", text))


def figures_of(chart: Element) -> list[dict[int, float]]:
    return [points_of(series, "c:val", "c:yVal") for series in select(chart, "//c:ser")]


def refuse_stale_labels(chart: Element, before: list[dict[int, float]]) -> None:
    for label in select(chart, "//c:dLbl[c:tx/c:rich[not(.//a:fld)]]"):
        text, index = "".join(select(label, ".//a:t/text()")), int(select(label, "c:idx/@val")[0])
        pairs = zip(before, figures_of(chart), strict=True)
        if re.search(r"\d", text) and any(old.get(index) != new.get(index) for old, new in pairs):
            raise Problem(f'The chart\'s label "{text}" is typed, and would not follow the new figures. {WAY_OUT}')


def heights_in(plot: Element) -> list[float]:
    columns = [points_of(series, "c:val", "c:yVal") for series in select(plot, "c:ser")]
    if not select(plot, "c:grouping[@val = 'stacked']"):
        return [value for column in columns for value in column.values()]
    stacks: dict[tuple[int, bool], float] = defaultdict(float)
    for column in columns:
        for index, value in column.items():
            stacks[index, value < 0] += value
    return list(stacks.values())


def outgrown_ends(chart: Element) -> list[Element]:
    """The fixed ends of axes at which a bar or a line is cut off."""
    ends = []
    for plot in select(chart, "//c:plotArea/*[c:ser and c:axId[2] and not(c:grouping/@val = 'percentStacked')]"):
        places = [at for series in select(plot, "c:ser") for at in points_of(series, "c:cat", "c:xVal").values()]
        for key, values in zip(select(plot, "c:axId/@val"), (places, heights_in(plot)), strict=False):
            scaling = select(
                chart, "//c:plotArea/*[self::c:valAx or self::c:dateAx][c:axId/@val = $key]/c:scaling", key=key
            )
            for sign, name in ((1, "c:max"), (-1, "c:min")):
                for end in (end for one in scaling for end in select(one, name)):
                    ends += [end] if any(sign * (value - float(end.get("val"))) > 1e-9 for value in values) else []
    return list(dict.fromkeys(ends))


def free_ends(package: Package, part: str, ends: list[Element]) -> None:
    drawings = map(package.xml, package.linked(part, "chartUserShapes"))
    if ends and any(select(one, "//*[local-name() = 'sp' or local-name() = 'cxnSp'][not(.//a:t)]") for one in drawings):
        raise Problem(
            "The new figures go beyond the chart's axis, and on a longer one the lines or bands that are drawn over "
            f"it would point to other values. {WAY_OUT}"
        )
    for end in ends:
        remove(*select(end, "../parent::c:valAx/c:majorUnit"), end)
