"""Puts values, names and annotations on a plot. Each goes only where nothing else is."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from chart_model import Annotation, Band
from chart_plan import Key, Plan, Rule, Text
from geometry import Box, Point

MARKER = 4
# Beyond this, values on every bar or point hide the shape that they make.
MOST_BAR_VALUES, MOST_LINE_VALUES = 48, 12


def is_free(plan: Plan, box: Box, on_bars: bool = False) -> bool:
    wide = box.inset(-1.5, 0, -1.5, 0)
    lines = [*plan.segments(), *((rule.start, rule.end) for rule in plan.rules)]
    return (
        plan.whole.holds(box)
        and box.bottom <= plan.plot.bottom + 1
        and not any(wide.meets(text.box) for text in plan.texts)
        and (on_bars or not any(box.meets(bar) for bar in plan.bars.values()))
        and not any(wide.meets(Box.around(point, MARKER, MARKER)) for point in plan.points.values())
        and not any(wide.is_crossed(*line) for line in lines)
    )


def first_free(plan: Plan, places: Iterable[Text]) -> Text | None:
    return next((text for text in places if is_free(plan, text.box)), None)


def value_text(plan: Plan, key: Key) -> Text:
    chart, (name, index) = plan.chart, key
    signed = chart.kind == "waterfall" and index not in chart.totals
    font = replace(plan.font, bold=index in chart.highlighted or index in chart.totals)
    return Text.of(plan.numbers[name].text(chart.series[name][index] or 0, signed), font)


def label_values(plan: Plan) -> bool:
    """Whether every bar has its value. If not, only those that were highlighted do."""
    chart = plan.chart
    everything = range(len(chart.labels))
    complete = not plan.shows_scale and len(plan.bars) <= MOST_BAR_VALUES and label_bars(plan, everything)
    if chart.has_bars and not complete:
        plan.values.clear()
        plan.sums.clear()
        label_bars(plan, sorted(chart.highlighted))
    if len(plan.points) <= MOST_LINE_VALUES and chart.kind == "line" and len(chart.series) == 1:
        if label_points(plan, everything):
            return complete
        plan.values.clear()
    last = [len(chart.labels) - 1] * (chart.kind == "line" and not chart.second and len(chart.series) <= 3)
    label_points(plan, dict.fromkeys([*sorted(chart.highlighted), *last]))
    return complete


def label_bars(plan: Plan, indexes: Iterable[int]) -> bool:
    chart, complete = plan.chart, True
    outward, inward = ("right", "left") if plan.sideways else ("above", "below")
    spans = chart.spans()
    for index in indexes:
        keys = [(name, index) for name in chart.first if (name, index) in plan.bars]
        if keys and (chart.is_stacked or chart.kind == "waterfall"):
            total = sum(chart.series[name][index] or 0 for name, _ in keys)
            text = Text.of(plan.numbers[keys[0][0]].text(total), replace(plan.font, bold=True))
            end = Box(*plan.at(plan.along(index), max(0, *(end for key in keys for end in spans[key]))), 0, 0)
            found = first_free(plan, [(text if chart.is_stacked else value_text(plan, keys[0])).beside(end, outward)])
            plan.sums |= {index: found} if found else {}
            complete &= bool(found)
        for key in keys if chart.kind != "waterfall" else ():
            text, bar = value_text(plan, key), plan.bars[key]
            if chart.is_stacked:
                # A sliver goes without, and is still counted in the sum above it.
                inside = text.beside(bar, "inside")
                if bar.holds(inside.box) and is_free(plan, inside.box, on_bars=True):
                    plan.values[key] = inside
            elif found := first_free(plan, [text.beside(bar, inward if spans[key][1] < 0 else outward)]):
                plan.values[key] = found
            else:
                complete = False
    return complete and (not chart.is_stacked or len(plan.values) >= len(plan.bars) / 2)


def label_points(plan: Plan, indexes: Iterable[int]) -> bool:
    complete = True
    for key in [(name, index) for index in indexes for name in plan.chart.series if (name, index) in plan.points]:
        # The line's name stands there.
        if key in plan.values:
            continue
        text, marker = value_text(plan, key), Box.around(plan.points[key], MARKER, MARKER)
        # Between two lines, a value could be taken for the other's.
        others = [point for (name, index), point in plan.points.items() if index == key[1] and name != key[0]]
        beside = ("right", "left") if key[1] in plan.chart.highlighted else ()
        places = (text.beside(marker, side) for side in ("above", "below", *beside))
        clear = (place for place in places if not any(place.box.padded(-10).holds(Box(*at, 0, 0)) for at in others))
        found = first_free(plan, clear)
        plan.values |= {key: found} if found else {}
        complete &= bool(found)
    return complete


def name_lines(plan: Plan) -> bool:
    """Each name stands at the end of its line, unless two lines end too close together."""
    for name in plan.chart.series:
        end = plan.points.get((name, len(plan.chart.labels) - 1))
        text = Text.of(name, replace(plan.font, bold=True), colour=plan.chart.colour(name), align="left")
        found = first_free(plan, [text.beside(Box(*end, 0, 0), "right", 9)]) if end else None
        if not found:
            return False
        plan.values[name, len(plan.chart.labels) - 1] = found
    return True


def place_notes(plan: Plan) -> bool:
    if plan.chart.kind == "waterfall":
        plan.rules += connectors(plan)
    regions = [band_region(plan, band) for band in plan.chart.bands]
    for band, region in zip(plan.chart.bands, regions, strict=True):
        if band.axis == "y" and band.start == band.end:
            plan.rules += dashes(plan, (region.left, region.top), (region.right, region.bottom))
        else:
            plan.areas.append(region)
    for band, region in zip(plan.chart.bands, regions, strict=True):
        if band.text:
            found = first_free(plan, band_places(plan, band, region))
            if not found:
                return False
            plan.notes.append(found)
    # What is said of one point, or of one stack, stands together.
    joined: dict[Key, Annotation] = {}
    for note in plan.chart.annotations:
        key = "" if plan.chart.is_stacked and note.series in plan.chart.first else note.series, note.index
        joined[key] = replace(note, text=f"{joined[key].text}\n{note.text}") if key in joined else note
    return all(place_annotation(plan, annotation) for annotation in joined.values())


def connectors(plan: Plan) -> list[Rule]:
    """From the end of each bar of a waterfall to the next bar."""
    levels = [end for _, end in plan.chart.spans().values()][:-1]
    ends = (
        (plan.at(plan.along(at, 5 / 6), level), plan.at(plan.along(at + 1, 1 / 6), level))
        for at, level in enumerate(levels)
    )
    return [Rule(*pair) for pair in ends if not any(text.box.is_crossed(*pair) for text in plan.texts)]


def dashes(plan: Plan, start: Point, end: Point) -> list[Rule]:
    """A level line, with a gap wherever it would strike a value through."""
    way, rules = int(plan.sideways), []
    struck = (text.box for text in plan.texts if text.box.padded(-2).is_crossed(start, end))
    for box in sorted(struck, key=lambda box: box[way]):
        before, after = (
            (start[0], at) if way else (at, start[1]) for at in (box[way] - 3, box[way] + box[way + 2] + 3)
        )
        rules += [Rule(start, before, dashed=True)] * (before[way] > start[way])
        start = after
    return rules + [Rule(start, end, dashed=True)] * (end[way] > start[way])


def band_region(plan: Plan, band: Band) -> Box:
    if band.axis == "y":
        return Box.between(plan.at(0, band.start), plan.at(1, band.end))
    if plan.x_scale:
        near, far = plan.x_scale.share(band.start), plan.x_scale.share(band.end)
    else:
        near, far = plan.along(int(band.start), 0), plan.along(int(band.end), 1)
    return Box.between(plan.at(near, plan.scale.low), plan.at(far, plan.scale.high))


def band_places(plan: Plan, band: Band, region: Box) -> Iterator[Text]:
    is_level = (band.axis == "y") != plan.sideways
    width = plan.plot.width / 2 if is_level else max(region.width - 6, plan.font.size * 9)
    text = Text.of(band.text, plan.font, width, "soft")
    size = text.box
    if not is_level:
        middle = region.centre[0] - size.width / 2
        inside, outside = (
            (region.left + 6, region.right - size.width - 6),
            (region.right + 4, region.left - size.width - 4),
        )
        # Beside a band that could hold it, a text would seem to name its neighbour.
        for top in (region.top + 3, region.top - size.height - 1, region.bottom - size.height - 3):
            for left in (middle, *(inside if region.width > size.width + 12 else outside)):
                yield text.at(left, top)
        return
    tops = [region.top + 2] * (region.height > size.height + 4) + [region.top - size.height - 2, region.bottom + 2]
    for step in range(41):
        for top in tops:
            yield text.at(region.right - 4 - size.width - step / 40 * (region.width - size.width - 8), top)
    yield text.beside(region, "right", 6)


def place_annotation(plan: Plan, annotation: Annotation) -> bool:
    key = annotation.series, annotation.index
    target = Box.around(plan.points[key], 8, 8) if key in plan.points else plan.bars[key]
    if key in plan.bars:
        stack = [bar for (_, index), bar in plan.bars.items() if index == key[1] and plan.chart.is_stacked]
        labels = [text.box for text in (plan.values.get(key), plan.sums.get(key[1])) if text]
    else:
        stack, labels = [], [text.box for text in [plan.values.get(key)] if text and text.side in ("above", "below")]
    boxes = [target, *stack, *labels]
    target = Box.between(
        (min(box.left for box in boxes), min(box.top for box in boxes)),
        (max(box.right for box in boxes), max(box.bottom for box in boxes)),
    )
    sides = ("right",) if plan.sideways else ("above", "below") if key in plan.points else ("above",)
    grid = [(plan.at(0, tick), plan.at(1, tick)) for tick in plan.scale.ticks if plan.shows_scale]
    distances = range(14, int(plan.plot.width if plan.sideways else plan.plot.height), 8)
    # Between the grid's lines, if there is such a place nearby.
    for distance, avoided in [*((near, grid) for near in distances[:5]), *((any_, []) for any_ in distances)]:
        for side in sides:
            for text, leader in annotation_places(plan, annotation.text, target, side, distance):
                others = [*(text.box for text in plan.texts), *plan.bars.values()]
                inside = plan.plot.inset(-plan.font.size / 2, -plan.font.size / 2, -plan.font.size / 2).holds(text.box)
                crossed = any(box.is_crossed(*leader) for box in others)
                crossed |= any(text.box.is_crossed(*line) for line in avoided)
                if inside and not crossed and is_free(plan, text.box.padded(-2)):
                    plan.notes.append(text)
                    plan.rules.append(Rule(*leader))
                    return True
    return False


def annotation_places(
    plan: Plan, words: str, target: Box, side: str, distance: float
) -> Iterator[tuple[Text, tuple[Point, Point]]]:
    x, y = target.centre
    for ems in (14, 8):
        text = Text.of(words, plan.font, plan.font.size * ems).beside(target, side, distance)
        if side == "right":
            yield replace(text, align="left"), ((target.right + 3, y), (text.box.left - 3, y))
            continue
        ends = (target.top - 1, text.box.bottom + 2) if side == "above" else (target.bottom + 1, text.box.top - 2)
        # The line stays upright, and the text slides along its end.
        for share, align in ((0.5, "center"), (0.97, "right"), (0.03, "left")):
            moved = replace(text, align=align).at(x - text.box.width * share, text.box.top)
            yield moved, ((x, ends[0]), (x, ends[1]))
