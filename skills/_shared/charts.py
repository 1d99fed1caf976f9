"""One description of a chart, drawn as a picture for a report or a page, and as an editable chart in a deck."""

import json
import re
from typing import TYPE_CHECKING, Any

from chart_data import (
    Locate,
    Spec,
    as_list,
    find_label,
    floor_of,
    is_number,
    label_text,
    read_dates,
    read_figures,
    reorder,
    settle_totals,
)
from chart_model import SERIES_COLOURS, Annotation, Band, Chart
from choices import choose
from common import CJK, Problem

if TYPE_CHECKING:
    from brand import Brand

__all__ = ["KINDS", "Chart", "draw", "to_chart"]

KINDS = ("bar", "barh", "stacked", "stackedh", "line", "waterfall", "pie", "scatter")
BARS = ("bar", "barh", "stacked", "stackedh")
WITH_AXES = (*BARS, "line", "waterfall", "scatter")
# Each option, and the types that can show it.
OPTIONS = {
    **dict.fromkeys(("type", "title", "unit", "data", "x", "y", "labels", "series"), KINDS),
    **dict.fromkeys(("highlight", "colors", "decimals"), KINDS),
    **dict.fromkeys(("annotations", "bands", "lines"), WITH_AXES),
    **dict.fromkeys(("y2", "unit2"), ("bar", "stacked", "line")),
    "sort": (*BARS, "pie"),
    "totals": ("waterfall",),
}
COLOURS = {"accent": "series1", "contrast": "series2", "good": "good", "bad": "bad", "muted": "muted"}


def to_chart(spec: object, locate: Locate = str) -> Chart:
    if not isinstance(spec, dict):
        raise Problem(f'A chart is an object whose "type" is one of {", ".join(KINDS)}.')
    spec = {option: value for option, value in spec.items() if value is not None or option not in OPTIONS}
    kind = check_options(spec)
    labels, series = read_figures(spec, locate)
    title, unit, x_name, second_unit = (label_text(spec.get(option)) for option in ("title", "unit", "x", "unit2"))
    chart = Chart(kind, title, unit, list(map(label_text, labels)), series, x_name, second_unit=second_unit)
    chart.chinese = bool(CJK.search(json.dumps([chart.title, chart.unit, *series], ensure_ascii=False)))
    chart.decimals = spec.get("decimals")
    if chart.decimals is not None and (type(chart.decimals) is not int or not 0 <= chart.decimals <= 8):
        raise Problem('"decimals" is a whole number from 0 to 8.')
    by_folded = {name.casefold(): name for name in series}
    chart.second = [choose(by_folded.get(str(y).casefold(), y), series, "series") for y in as_list(spec.get("y2"))]
    if not chart.first or ("unit2" in spec and not chart.second):
        raise Problem('"y2" names the series of the second axis, and at least one must stay on the first.')
    if len(chart.first) == 1:
        chart.kind = {"stacked": "bar", "stackedh": "barh"}.get(kind, kind)
    arrange(chart, spec, labels)
    set_colours(chart, spec)
    chart.annotations = [to_annotation(chart, entry) for entry in entries(spec, "annotations", "x", "text", "series")]
    chart.bands = [to_band(chart, entry) for entry in entries(spec, "bands", "x", "y", "text")]
    chart.bands += [to_line(entry) for entry in entries(spec, "lines", "y", "text")]
    chart.floor = floor_of(chart) if kind == "waterfall" else 0
    return chart


def draw(
    chart: Chart, file_format: str = "png", size: tuple[float, float] = (8, 4.2), brand: "Brand | None" = None
) -> bytes:
    """A PNG or an SVG of that many inches. A chart of many rows is made taller."""
    # Only here, because matplotlib is slow to load and a deck does without it.
    from chart_picture import draw_picture

    return draw_picture(chart, file_format, size, brand)


def check_options(spec: Spec) -> str:
    kind = choose(spec.get("type", "bar"), KINDS, "chart type")
    of_table: tuple[str, ...] = ()
    if "data" in spec:
        import tables

        of_table = tuple(tables.OPTIONS)
    for option in spec:
        kinds = OPTIONS.get(choose(option, [*OPTIONS, *of_table], "chart option"), KINDS)
        if kind not in kinds:
            raise Problem(f'"{option}" does not go with the type {kind}, only with {", ".join(kinds)}.')
    return kind


def arrange(chart: Chart, spec: Spec, labels: list[Any]) -> None:
    rows = range(len(labels))
    if chart.kind == "scatter":
        if not all(map(is_number, labels)):
            raise Problem("A scatter chart needs a number for each x.")
        chart.x_values = labels
    elif chart.kind == "waterfall":
        settle_totals(chart, spec.get("totals"))
    elif "sort" in spec:
        sign = -1 if choose(spec["sort"], ("descending", "ascending"), "order") == "descending" else 1
        names = chart.first if chart.is_stacked else chart.first[:1]
        reorder(chart, sorted(rows, key=lambda row: sign * sum(chart.series[name][row] or 0 for name in names)))
    elif chart.kind in ("bar", "stacked", "line"):
        chart.dates = read_dates(chart.labels)
        if chart.dates:
            reorder(chart, sorted(rows, key=chart.dates.__getitem__))
    if chart.kind == "pie":
        parts = zip(chart.labels, chart.series[chart.first[0]], strict=True)
        unfit = next((f', and "{label}" has none' for label, value in parts if not value or value < 0), "")
        if len(chart.series) > 1 or unfit:
            raise Problem(f"A pie takes one series of positive numbers{unfit}. Use a bar chart.")
        if len(labels) > len(SERIES_COLOURS):
            raise Problem(f"A pie of {len(labels)} parts cannot be read. Use barh, or join the small ones.")
    if len(chart.series) > len(SERIES_COLOURS):
        raise Problem(f"{len(chart.series)} series cannot be told apart. Show at most {len(SERIES_COLOURS)}.")


def to_colour(given: object) -> str:
    if re.fullmatch(r"#?[0-9a-fA-F]{6}", str(given)):
        return str(given).lstrip("#").upper()
    try:
        return COLOURS[choose(given, COLOURS, "colour")]
    except Problem as problem:
        raise Problem(f"{problem} Or give one as in #B5485D.") from None


def set_colours(chart: Chart, spec: Spec) -> None:
    wanted = as_list(spec.get("highlight"))
    picked = [name for name in wanted if isinstance(name, str) and name in chart.series]
    chart.highlighted = {find_label(chart, name) for name in wanted if name not in picked}
    coloured = dict(zip(picked or chart.series, ("total",) if chart.totals else SERIES_COLOURS, strict=False))
    chart.series_colours = {name: coloured.get(name, "muted") for name in chart.series}
    values = chart.series[chart.first[0]]
    by_point = len(chart.first) == 1 and chart.kind not in ("line", "scatter")
    colours = spec.get("colors", {})
    for index, value in enumerate(values if by_point else []):
        if chart.highlighted and index not in chart.highlighted and index not in chart.totals:
            chart.point_colours[index] = "muted"
        elif chart.kind == "pie":
            chart.point_colours[index] = SERIES_COLOURS[
                sum(other < index for other in chart.highlighted or range(index))
            ]
        elif (colours == "sign" or chart.kind == "waterfall") and index not in chart.totals:
            chart.point_colours[index] = "bad" if (value or 0) < 0 else "good"
    if colours == "sign" and by_point:
        return
    if isinstance(colours, list) and len(colours) == len(chart.labels if by_point else chart.series):
        colours = dict(zip(chart.labels if by_point else chart.series, colours, strict=True))
    if not isinstance(colours, dict):
        raise Problem('"colors" is as in {"North": "accent", "South": "#B5485D"}, or "sign" for one series of bars.')
    for name, colour in colours.items():
        if name in chart.series or not by_point:
            chart.series_colours[choose(name, chart.series, "series")] = to_colour(colour)
        else:
            chart.point_colours[find_label(chart, name)] = to_colour(colour)


def entries(spec: Spec, option: str, *keys: str) -> list[Spec]:
    found = as_list(spec.get(option))
    for entry in found:
        if not isinstance(entry, dict):
            raise Problem(f'"{option}" is a list of objects with {", ".join(keys)}.')
        for key in entry:
            choose(key, keys, f'key of "{option}"')
    return found


def to_annotation(chart: Chart, entry: Spec) -> Annotation:
    if "x" not in entry or not entry.get("text"):
        raise Problem('An annotation is as in {"x": "2025-03", "text": "Price rise"}.')
    name, index = choose(entry.get("series", chart.first[0]), chart.series, "series"), find_label(chart, entry["x"])
    if chart.series[name][index] is None:
        raise Problem(f'"{name}" has no value at "{entry["x"]}" for the annotation to point to.')
    return Annotation(name, index, label_text(entry["text"]))


def to_band(chart: Chart, entry: Spec) -> Band:
    axis = "x" if "x" in entry else "y"
    ends = as_list(entry.get(axis))
    if axis == "x" and chart.kind != "scatter":
        ends = [find_label(chart, end) for end in ends]
    if ("x" in entry) == ("y" in entry) or len(ends) != 2 or not all(map(is_number, ends)):
        raise Problem('A band is as in {"x": ["2025-06", "2025-08"], "text": "Strike"}, or has "y": [90, 110].')
    return Band(axis, min(ends), max(ends), label_text(entry.get("text")))


def to_line(entry: Spec) -> Band:
    if not is_number(entry.get("y")):
        raise Problem('A line is as in {"y": 100, "text": "Target"}.')
    return Band("y", entry["y"], entry["y"], label_text(entry.get("text")))
