"""Where a chart's labels lie along their axis, and which of them are written, and how, so that none meets the next."""

import math
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise

from chart_model import Chart
from text_size import Font

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# In Office's codes. The second of a pair leaves the year out.
DATE_FORMATS = {
    False: {"years": ("yyyy", "yyyy"), "months": ("mmm yyyy", "mmm"), "days": ("d mmm yyyy", "d mmm")},
    True: {
        "years": ("yyyy", "yyyy"),
        "months": ('yyyy"年"m"月"', 'm"月"'),
        "days": ('yyyy"年"m"月"d"日"', 'm"月"d"日"'),
    },
}
DATE_STEPS = [
    *(("days", count) for count in (1, 2, 7, 14)),
    *(("months", count) for count in (1, 2, 3, 6)),
    *(("years", count) for count in (1, 2, 5, 10, 20, 50, 100, 500, 5000)),
]


@dataclass(frozen=True)
class Calendar:
    """A date axis, in the terms that Office sets one up in."""

    base: str
    start: date
    end: date
    step_unit: str
    step: int
    code: str


@dataclass
class LabelAxis:
    """A row of equal slots. A slot that no label lies in is a gap in time."""

    count: int
    slots: list[int]
    ticks: dict[int, list[str]] = field(default_factory=dict)
    every: int = 1
    slanted: bool = False
    calendar: Calendar | None = None
    # The year, when the ticks leave it out.
    year: str = ""
    # One for each slot, where dates were turned into plain labels.
    names: list[str] = field(default_factory=list)


def write_date(day: date, code: str) -> str:
    text = code.replace('"', "").replace("yyyy", str(day.year)).replace("d", str(day.day))
    return text.replace("mmm", MONTHS[day.month - 1]) if "mmm" in text else text.replace("m", str(day.month))


def ordinal(day: date, unit: str) -> int:
    return {"days": day.toordinal(), "months": day.year * 12 + day.month - 1, "years": day.year}[unit]


def later(day: date, unit: str, count: int) -> date:
    if unit == "days":
        return day + timedelta(count)
    year, month = divmod(ordinal(day, "months") + count * (12 if unit == "years" else 1), 12)
    return date(min(year, 9999), month + 1, 1)


def first_of(day: date, unit: str) -> date:
    return day if unit == "days" else day.replace(day=1, month=1 if unit == "years" else day.month)


def base_unit(dates: list[date]) -> str:
    if len({day.month for day in dates}) == 1 and len({day.year for day in dates}) == len(dates):
        return "years"
    return "months" if len({ordinal(day, "months") for day in dates}) == len(dates) else "days"


def date_axis(chart: Chart, font: Font, length: float) -> LabelAxis:
    dates, base = chart.dates, base_unit(chart.dates)
    one_year = dates[0].year == dates[-1].year
    year = str(dates[0].year) if one_year else ""
    offsets = [ordinal(day, base) - ordinal(dates[0], base) for day in dates]
    period = math.gcd(*offsets)
    if chart.has_bars and period > 1:
        # On a date axis, the bar of a week or a quarter would be only a day or a month wide.
        code = DATE_FORMATS[chart.chinese][base][one_year]
        names = [write_date(later(dates[0], base, at), code) for at in range(0, offsets[-1] + 1, period)]
        axis = thinned(names, font, length)
        axis.slots, axis.names, axis.year = [offset // period for offset in offsets], names, year
        return axis
    units = ["days", "months", "years"]
    for unit, step in (pair for pair in DATE_STEPS if units.index(pair[0]) >= units.index(base)):
        start, end = first_of(dates[0], unit), first_of(dates[-1], base)
        count, code = ordinal(end, base) - ordinal(start, base) + 1, DATE_FORMATS[chart.chinese][unit][one_year]
        steps = (ordinal(end, unit) - ordinal(start, unit)) // step
        if steps > length / font.size:
            continue
        days = [later(start, unit, index * step) for index in range(steps + 1)]
        ticks = {ordinal(day, base) - ordinal(start, base): [write_date(day, code)] for day in days}
        widest = max(font.width(text) for [text] in ticks.values()) + font.size * 0.7
        if all((after - before) * length / count >= widest for before, after in pairwise(ticks)):
            break
    slots = [ordinal(day, base) - ordinal(start, base) for day in dates]
    return LabelAxis(count, slots, ticks, calendar=Calendar(base, start, end, unit, step, code), year=year)


def thinned(labels: list[str], font: Font, length: float) -> LabelAxis:
    every = math.ceil((max(map(font.width, labels)) + font.size * 0.7) * len(labels) / length)
    ticks = {slot: [labels[slot]] for slot in range(0, len(labels), every)}
    return LabelAxis(len(labels), list(range(len(labels))), ticks, every)


def axis_below(chart: Chart, font: Font, length: float) -> LabelAxis | None:
    """None when bars would be left without their names."""
    if chart.dates:
        return date_axis(chart, font, length)
    labels, count = chart.labels, len(chart.labels)
    room = length / count - font.size * 0.5
    if max(map(font.longest_word, labels)) <= room:
        ticks = {slot: font.wrap(label, room) for slot, label in enumerate(labels)}
        if max(map(len, ticks.values())) <= 3:
            return LabelAxis(count, list(range(count)), ticks)
    widest = max(map(font.width, labels))
    is_sequence = all(any(map(str.isdigit, label)) for label in labels) and count > 12
    must_stand = chart.kind == "line" or bool(chart.second)
    # A reader can tell what lies between two months or numbers, but not between two names.
    most_ems = 12 if must_stand and not is_sequence else 7 if chart.has_bars and count > 12 else 0
    if length / count >= font.size * 1.8 and widest <= font.size * most_ems:
        return LabelAxis(count, list(range(count)), {slot: [text] for slot, text in enumerate(labels)}, slanted=True)
    if must_stand or (is_sequence and chart.kind != "waterfall"):
        return thinned(labels, font, length) if widest < length / 2 else None
    return None


def axis_beside(chart: Chart, font: Font, length: float, room: float) -> LabelAxis | None:
    ticks = {slot: font.wrap(label, room) for slot, label in enumerate(chart.labels)}
    fits = max(map(len, ticks.values())) * font.size * 1.25 <= length / len(ticks)
    return LabelAxis(len(ticks), list(ticks), ticks) if fits else None
