"""The labels and figures of a chart, from its description or from the file that it names."""

import math
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from chart_model import Chart, Values
from choices import choose
from common import Problem

Spec = dict[str, Any]
Locate = Callable[[str], str | Path]
DATE = re.compile(r"(\d{4})[-/年](\d\d?)(?:月|[-/月](\d\d?)日?(?:[ T]00:00:00)?)?")
# Exports carry these, and XML cannot.
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")


def as_list(given: Any) -> list[Any]:
    return [] if given is None else given if isinstance(given, list) else [given]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def read_figures(spec: Spec, locate: Locate) -> tuple[list[Any], dict[str, Values]]:
    if "data" in spec and ("labels" in spec or "series" in spec):
        raise Problem('Give either "data", or "labels" and "series", not both.')
    labels, series = from_file(spec, locate) if "data" in spec else (spec.get("labels"), spec.get("series"))
    if not (isinstance(labels, list) and labels and isinstance(series, dict) and series):
        raise Problem('A chart needs "data", "x" and "y", or else "labels": […] and "series": {"name": […]}.')
    if "data" not in spec and "y" in spec:
        wanted = [choose(name, series, "series") for name in as_list(spec["y"]) + as_list(spec.get("y2"))]
        series = {name: series[name] for name in wanted}
    for name, values in series.items():
        fits = isinstance(values, list) and len(values) == len(labels)
        if not fits or not all(value is None or is_number(value) for value in values):
            raise Problem(f'The series "{name}" must be a list of {len(labels)} numbers, one for each label.')
        if all(value is None for value in values):
            raise Problem(f'The series "{name}" holds no number.')
    return labels, {label_text(name): list(values) for name, values in series.items()}


def from_file(spec: Spec, locate: Locate) -> tuple[list[Any], dict[str, Values]]:
    # Only here, because pandas takes longer to load than a whole deck takes to make.
    from tables import column_of, read_table, table_options

    try:
        table = read_table(locate(str(spec["data"])), totals=spec.get("type") == "waterfall", **table_options(spec))
    except Problem as problem:
        hint = ' In a chart block, write an option without its dashes, as in "keep": 7.' * (" --" in str(problem))
        raise Problem(f"{problem}{hint}") from None
    x = column_of(table, spec.get("x", table.columns[0]))
    wanted = as_list(spec.get("y")) or [name for name in table.select_dtypes("number") if name != x]
    names = [column_of(table, name, numeric=True) for name in wanted + as_list(spec.get("y2"))]
    if table[x].isna().any():
        raise Problem(f'Some rows of {spec["data"]} have no "{x}". Name them, or leave them out.')
    if spec.get("type") != "scatter" and table[x].duplicated().any():
        raise Problem(f'Values of "{x}" repeat in {spec["data"]}. Summarise it first, to one row for each.')
    series = {name: [value if is_number(value) else None for value in table[name].tolist()] for name in names}
    return table[x].tolist(), series


def label_text(label: object) -> str:
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return "" if label is None else CONTROL.sub(" ", str(label)).removesuffix(" 00:00:00")


def as_date(text: str) -> date | None:
    if match := DATE.fullmatch(text):
        with suppress(ValueError):
            return date(int(match[1]), int(match[2]), int(match[3] or 1))
    for spelling in ("%b %Y", "%B %Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"):
        with suppress(ValueError):
            return datetime.strptime(text, spelling).date()
    return None


def read_dates(labels: list[str]) -> list[date]:
    """None of them unless each label is a date of its own."""
    dates = [day for day in takewhile(bool, map(as_date, labels)) if day]
    # 2009/10, 2010/11 and 2011/12 are financial years.
    seasons = all(label[5:] == f"{(day.year + 1) % 100:02}" for label, day in zip(labels, dates, strict=False))
    return dates if len(set(dates)) == len(labels) > 1 and not seasons else []


def reorder(chart: Chart, order: list[int]) -> None:
    chart.labels = [chart.labels[index] for index in order]
    chart.dates = [chart.dates[index] for index in order] if chart.dates else []
    chart.series = {name: [values[index] for index in order] for name, values in chart.series.items()}


def find_label(chart: Chart, given: object) -> int:
    text = label_text(given)
    day = as_date(text)
    if day in chart.dates:
        return chart.dates.index(day)
    # A month names its one point, on whatever day that lies.
    in_month = [index for index, label in enumerate(chart.labels) if day and label.startswith(f"{text}-")]
    if len(in_month) == 1:
        return in_month[0]
    if Counter(chart.labels)[text] > 1:
        raise Problem(f'"{text}" is the label of several points. Give them labels of their own.')
    return chart.labels.index(choose(text, chart.labels, "label"))


def floor_of(chart: Chart) -> float:
    """A round value well below a waterfall's lowest level, or zero if its steps can be seen from there."""
    levels = [end for _, end in chart.spans().values()]
    levels += [end for band in chart.bands if band.axis == "y" for end in (band.start, band.end)]
    low, reach = min(levels), max(levels) - min(levels)
    if 0 not in chart.totals or not 0 < reach < low / 3:
        return 0
    step = 10.0 ** math.floor(math.log10(reach))
    return math.floor((low - reach * 0.6) / step) * step


def settle_totals(chart: Chart, given: Any) -> None:
    """Works out each total of a waterfall, or holds it against the steps that lead to it."""
    if len(chart.series) > 1:
        raise Problem("A waterfall takes one series: the start, each change with its sign, and the end.")
    [values] = chart.series.values()
    names = [label_text(name) for name in as_list(given)]
    if names and names[-1] not in chart.labels:
        chart.labels.append(names[-1])
        values.append(None)
    chart.totals = {0, len(values) - 1} if given is None else {find_label(chart, name) for name in names}
    decimals = max(len(f"{value:.6f}".rstrip("0").partition(".")[2]) for value in values if value is not None)
    level, steps, suspect = 0.0, 0, ""
    for index, (label, value) in enumerate(zip(chart.labels, values, strict=True)):
        if index not in chart.totals or index == 0:
            if value is None:
                raise Problem(f'"{label}" has no value. Give one, or list it in "totals" to have it worked out.')
            suspect = label if steps > 1 and value and math.isclose(value, level) else suspect
            level, steps = level + value, steps + 1
        elif value is None:
            if suspect:
                raise Problem(
                    f'"{suspect}" is the sum of what comes before it. If it is a total, list it in "totals". If it '
                    f'is a step, give the value of "{label}".'
                )
            values[index] = round(level, 9)
        # Each figure may have been rounded.
        elif abs(value - level) > min((steps + 1) * 0.5 * 10**-decimals, 0.02 * abs(value)) + 1e-9:
            raise Problem(
                f'The steps before "{label}" add up to {level:.10g}, not {value:.10g}. Mend the figures. If it is a '
                'step itself, name the totals, as in "totals": ["Start", "End"]. A last one that is new is added.'
            )
        else:
            level, steps, suspect = value, 1, ""
