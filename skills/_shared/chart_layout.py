"""Lays a chart out: its heading, legend and axes first, and the plot in the room that they leave."""

from dataclasses import replace

from chart_axis import axis_below, axis_beside
from chart_labels import label_values, name_lines, place_notes
from chart_legend import add_heading, add_legend, frame_pie, start_plan
from chart_model import Chart
from chart_plan import GAP, LINE_HEIGHT, Plan, Text
from chart_scale import Scale, numbers_for, scale_for
from common import Problem
from geometry import Box
from text_size import Font

# How much higher than the data the axis is made, until every annotation has found a place.
HEADROOMS = (0, 0.15, 0.35, 0.7, 1.3)
SMALLEST = 9


def plan_chart(chart: Chart, width: float, height: float, font: Font, tallest: float = 0) -> Plan:
    """A picture may grow up to `tallest`, to give each of many rows its name."""
    whole, cause = Box(0, 0, width, height), ""
    is_upright = chart.kind == "pie" or frame_as(chart, whole, font, 0, False, False)
    if tallest and chart.has_bars and (chart.kind in ("barh", "stackedh") or not is_upright):
        lines = max(len(font.wrap(label, width * 0.38)) for label in chart.labels)
        row = max(lines, 1 if chart.is_stacked else len(chart.series)) * font.size * LINE_HEIGHT + GAP
        whole = whole._replace(height=min(max(height, 100 + row * len(chart.labels)), tallest))
    sizes = [size for size in (font.size, font.size - 1.5, font.size - 3) if size > SMALLEST] + [SMALLEST]
    for size in sizes:
        for headroom in HEADROOMS:
            plan = frame_with_values(chart, whole, replace(font, size=size), headroom)
            if not plan:
                cause = (
                    cause or f"The chart has no room for its {len(chart.labels)} labels. Shorten them, or show fewer."
                )
                break
            if place_notes(plan):
                return plan
            cause = "The chart has no room for the texts of its annotations and bands. Shorten them, or drop one."
    raise Problem(cause)


def frame_with_values(chart: Chart, whole: Box, font: Font, headroom: float) -> Plan | None:
    if chart.kind == "pie":
        return frame_pie(chart, whole, font)
    # What reads best comes first: values on the bars in place of a scale, and names at the lines in place of a legend.
    can_be_direct = not chart.second and (chart.has_bars or (chart.kind == "line" and len(chart.series) > 1))
    for direct in (True, False) if can_be_direct else (False,):
        plan = frame(chart, whole, font, headroom, direct)
        if not plan or (direct and chart.kind == "line" and not name_lines(plan)):
            continue
        if label_values(plan) or plan.shows_scale:
            return plan
    return None


def value_range(chart: Chart, names: list[str], headroom: float) -> tuple[float, float]:
    is_first = names == chart.first
    values = [value for name in names for value in chart.series[name] if value is not None]
    if is_first and chart.has_bars:
        # A bar that does not start at zero exaggerates differences.
        values = [chart.floor, *(end or chart.floor for span in chart.spans().values() for end in span)]
    values += [end for band in chart.bands if band.axis == "y" and is_first for end in (band.start, band.end)]
    low, high = min(values), max(values)
    if not is_first and low > 0:
        # Stretched over the whole height, a steady rate would look wild.
        low = min(low, high * 0.75)
    if not (is_first and chart.has_bars):
        # A point on the edge of the plot reads as zero, or as cut off.
        margin = (high - low) * 0.04
        low, high = max(low - margin, 0) if low >= 0 else low - margin, high + margin * (high != 100)
    return low, high + (high - low or abs(high)) * headroom


def widest_tick(scale: Scale | None, font: Font) -> float:
    return max(font.width(scale.numbers.text(tick)) for tick in scale.ticks) + GAP if scale else 0


def frame(chart: Chart, whole: Box, font: Font, headroom: float, direct: bool) -> Plan | None:
    upright = None if chart.kind in ("barh", "stackedh") else frame_as(chart, whole, font, headroom, direct, False)
    # Names that do not fit below their bars are better read beside them than slanted or left out.
    can_turn = chart.has_bars and not chart.second and not chart.dates
    return upright or (frame_as(chart, whole, font, headroom, direct, True) if can_turn else None)


def frame_as(chart: Chart, whole: Box, font: Font, headroom: float, direct: bool, sideways: bool) -> Plan | None:
    plan = start_plan(chart, whole, font)
    plan.sideways, plan.shows_scale = sideways, not (direct and chart.has_bars)
    years = {day.year for day in chart.dates}
    top = add_heading(plan, str(years.pop()) if len(years) == 1 else "")
    if len(chart.series) > 1 and (chart.has_bars or not direct):
        top = add_legend(plan, top)
    line = font.size * LINE_HEIGHT
    room = whole.inset(2, top + line / 2, 2, max(line / 2 - GAP, 0) + 2)
    if room.height < 6 * line:
        return None
    set_scales(plan, room, headroom)
    if sideways:
        axis = axis_beside(chart, font, room.height - line - GAP, whole.width * 0.38)
        if not axis:
            return None
        names = max(font.width(text) for lines in axis.ticks.values() for text in lines) + GAP * 1.5
        overhang = widest_tick(plan.scale, font) / 2 * plan.shows_scale
        plan.axis, plan.plot = axis, room.inset(max(names, overhang), 0, overhang, (line + GAP) * plan.shows_scale)
    elif not fit_upright(plan, room, direct):
        return None
    plan.place_marks()
    add_ticks(plan)
    return plan if all(whole.holds(tick.box) for tick in plan.ticks) else None


def set_scales(plan: Plan, room: Box, headroom: float) -> None:
    chart, font, numbers = plan.chart, plan.font, plan.numbers[plan.chart.first[0]]
    low, high = value_range(chart, chart.first, headroom)
    widest = max(font.width(numbers.text(end, signed=True)) for end in (low, high)) + 2 * GAP
    # The values need room beyond the longest bars, or the highest point.
    spare = (high - low) * (widest / (room.width * 0.55) if plan.sideways else font.size * 2.2 / room.height)
    low -= spare if low < 0 and chart.has_bars and not chart.is_stacked and chart.kind != "waterfall" else 0
    high += spare if not plan.shows_scale or chart.highlighted else 0
    most = int(room.width * 0.55 / widest) if plan.sideways else int(room.height / font.size / 3.2)
    plan.scale = scale_for(low, high, numbers, min(max(most, 2), 6) if plan.shows_scale else 40)
    if chart.floor:
        # The heading has named it, so the steps are counted from there.
        above = scale_for(0, high - low, numbers, plan.scale.count + 1)
        plan.scale = replace(above, low=low, numbers=numbers)
    if chart.second:
        low, high = value_range(chart, chart.second, headroom)
        plan.second_scale = scale_for(low, high, plan.numbers[chart.second[0]], max(plan.scale.count, 2), exactly=True)
        plan.scale = replace(plan.scale, count=plan.second_scale.count)


def fit_upright(plan: Plan, room: Box, direct: bool) -> bool:
    chart, font, line = plan.chart, plan.font, plan.font.size * LINE_HEIGHT
    left, right = widest_tick(plan.scale, font) * plan.shows_scale, widest_tick(plan.second_scale, font)
    if direct and chart.kind == "line":
        right = max(map(replace(font, bold=True).width, chart.series)) + 2 * GAP
    if right > room.width * 0.3:
        return False
    if chart.kind == "scatter":
        ends = [*chart.x_values, *(end for band in chart.bands if band.axis == "x" for end in (band.start, band.end))]
        # Years take no separator.
        numbers = replace(numbers_for(ends, "", None, chart.chinese), grouped=max(map(abs, ends)) >= 10_000)
        widest = widest_tick(scale_for(min(ends), max(ends), numbers, 8), font) + GAP
        plan.x_scale = scale_for(min(ends), max(ends), numbers, min(max(int(room.width * 0.7 / widest), 2), 8))
        plan.plot = room.inset(max(left, widest / 2), 0, widest / 2, line + GAP + (line + 4) * bool(chart.x_name))
        return True
    # The first and the last label may reach past the plot, so it is narrowed until they are inside the chart.
    for margin in range(0, int(room.width / 4), GAP):
        plot = room.inset(max(left, margin), 0, max(right, margin))
        axis = axis_below(chart, font, plot.width)
        if not axis:
            return False
        widths = {slot: max(map(font.width, lines)) for slot, lines in axis.ticks.items()}
        below = max(widths.values()) * 0.71 + line if axis.slanted else max(map(len, axis.ticks.values())) * line
        plan.axis, plan.plot = axis, plot.inset(bottom=below + GAP)
        centres = {slot: plot.left + (slot + 0.5) / axis.count * plot.width for slot in widths}
        reach = {slot: width * (0.71 if axis.slanted else 0.5) for slot, width in widths.items()}
        if all(reach[slot] <= x <= plan.whole.width - reach[slot] * (not axis.slanted) for slot, x in centres.items()):
            return True
    return False


def add_ticks(plan: Plan) -> None:
    chart, plot, font = plan.chart, plan.plot, plan.font

    def add(text: str, point: tuple[float, float], side: str, align: str = "center") -> None:
        # Below the plot, a text keeps clear of the lowest value, which reaches half a line down.
        gap = font.size * LINE_HEIGHT / 2 if side == "below" else GAP - 1
        plan.ticks.append(Text.of(text, font, colour="soft", align=align).beside(Box(*point, 0, 0), side, gap))

    for slot, lines in {} if plan.axis.slanted else plan.axis.ticks.items():
        foot = plan.at((slot + 0.5) / plan.axis.count, plan.scale.low)
        add("\n".join(lines), foot, *(("left", "right") if plan.sideways else ("below", "center")))
    for tick in plan.scale.ticks if plan.shows_scale else ():
        add(plan.scale.numbers.text(tick), plan.at(int(plan.sideways), tick), "below" if plan.sideways else "left")
    if scale := plan.second_scale:
        for tick in scale.ticks:
            add(scale.numbers.text(tick), plan.at(1, tick, chart.second[0]), "right")
    if scale := plan.x_scale:
        for tick in scale.ticks:
            add(scale.numbers.text(tick), (plot.left + scale.share(tick) * plot.width, plot.bottom), "below")
        if chart.x_name:
            add(chart.x_name, (plot.centre[0], plot.bottom + font.size * LINE_HEIGHT + 4), "below")
