"""What stands around a plot: its heading and legend. A pie has nothing else, so it is laid out here too."""

import math
from dataclasses import replace

from chart_model import Chart
from chart_plan import GAP, Plan, Text
from chart_scale import Numbers, decimals_needed, numbers_for
from geometry import Box
from text_size import Font


def start_plan(chart: Chart, whole: Box, font: Font) -> Plan:
    numbers: dict[str, Numbers] = {}
    for names, unit in ((chart.first, chart.unit), (chart.second, chart.second_unit)):
        values = [value for name in names for value in chart.series[name] if value is not None]
        numbers |= dict.fromkeys(names, numbers_for(values, unit, chart.decimals, chart.chinese))
    return Plan(chart, whole, font, numbers)


def add_heading(plan: Plan, year: str = "") -> float:
    chart, top = plan.chart, 2.0
    name = chart.first[0] if len(chart.series) == 1 and not chart.title else ""
    unit = "" if chart.second or (chart.unit == "%" and chart.title) else chart.unit
    unit = "" if f"({unit})" in name or f"（{unit}）" in name else unit
    unit = f"单位：{unit}" if chart.chinese and unit else unit
    start = plan.numbers[chart.first[0]]
    start = replace(start, decimals=decimals_needed([chart.floor / start.divisor], 8))
    cut = ("数值轴起点为{}" if chart.chinese else "axis starts at {}").format(start.text(chart.floor))
    parts = (name, unit, year if year not in chart.title else "", cut if chart.floor else "")
    below = ("，" if chart.chinese else ", ").join(part for part in parts if part)
    larger = replace(plan.font, size=plan.font.size + 2, bold=True)
    for text, font, colour in ((chart.title, larger, "ink"), (below, plan.font, "soft")):
        if text:
            plan.heading.append(Text.of(text, font, plan.whole.width * 0.78, colour, "left").at(2, top))
            top = plan.heading[-1].box.bottom
    return top + GAP


def legend_name(chart: Chart, name: str) -> str:
    if not chart.second:
        return name
    left, right = ("左轴", "右轴") if chart.chinese else ("left", "right")
    parts = (chart.second_unit, right) if name in chart.second else (chart.unit, left)
    told = [part for part in parts if part]
    return f"{name}（{'，'.join(told)}）" if chart.chinese else f"{name} ({', '.join(told)})"


def add_legend(plan: Plan, top: float) -> float:
    """In columns of one width, as Office sets a legend."""
    chart, key = plan.chart, plan.font.size * 2.6
    names = [*chart.first, *chart.second]
    texts = [Text.of(legend_name(chart, name), plan.font, plan.whole.width - 2 * key, "soft", "left") for name in names]
    width, height = max(text.box.width for text in texts) + key + GAP, max(text.box.height for text in texts) + 3
    across = max(1, int(plan.whole.width // width))
    for index, (name, text) in enumerate(zip(names, texts, strict=True)):
        plan.legend.append((chart.colour(name), text.at(key + index % across * width, top + index // across * height)))
    return top + math.ceil(len(names) / across) * height + GAP


def frame_pie(chart: Chart, whole: Box, font: Font) -> Plan | None:
    plan = start_plan(chart, whole, font)
    top = add_heading(plan)
    values = [value or 0 for value in chart.series[chart.first[0]]]
    shares = [value / sum(values) for value in values]
    figures = [Numbers(int(share < 0.01), "%").text(share * 100) for share in shares]
    # A share that has no room on its slice stands in the legend.
    bold, ring = replace(font, bold=True), min(whole.height - top - GAP, whole.width * 0.45) * 0.375
    inside = [share * 2 * math.pi * ring > font.size * 2.6 and ring > font.size * 3.6 for share in shares]
    names = [
        label + f" ({figure})" * (not fits) for label, figure, fits in zip(chart.labels, figures, inside, strict=True)
    ]
    texts = [Text.of(name, font, whole.width * 0.42, align="left") for name in names]
    row, key = max(text.box.height for text in texts) + font.size * 0.4, font.size * 3.5
    beside = max(text.box.width for text in texts) + key
    size = min(whole.height - top - GAP, whole.width - beside - 2 * GAP)
    if row * len(texts) > whole.height - top:
        return None
    plan.plot = Box.around(((whole.width - beside) / 2, (top + whole.height) / 2 - 2), size, size)
    for index, text in enumerate(texts):
        down = (top + whole.height) / 2 + (index - len(texts) / 2) * row
        plan.legend.append((chart.colour(chart.first[0], index), text.at(plan.plot.right + key, down)))
        if inside[index]:
            (x, y), turn = plan.plot.centre, 2 * math.pi * (sum(shares[:index]) + shares[index] / 2)
            middle = Box(x + math.sin(turn) * size * 0.375, y - math.cos(turn) * size * 0.375, 0, 0)
            plan.values[chart.first[0], index] = Text.of(figures[index], bold).beside(middle, "inside")
    plan.axis.names = names
    return plan
