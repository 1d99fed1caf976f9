"""The series of an editable chart: their colours, markers and labels."""

from chart_plan import Plan, Text
from native_data import HELPERS, row_of
from native_markup import NO_LINE, number_format, paragraphs, stroke, tags, text_look
from palette import Palette

SIDES = {"above": "t", "below": "b", "left": "l", "right": "r"}


def shown(value: bool = False, name: bool = False, share: bool = False) -> str:
    return tags(
        showLegendKey=0,
        showVal=int(value),
        showCatName=0,
        showSerName=int(name),
        showPercent=int(share),
        showBubbleSize=0,
    )


def bar_look(plan: Plan, palette: Palette, name: str) -> str:
    chart = plan.chart
    base, _, labels = HELPERS[chart.chinese]
    upright = tags(invertIfNegative=0) if chart.kind != "pie" else ""
    if name in (base, labels):
        sums = [
            label(plan, index, typed(text, palette) + tags(dLblPos="inBase") + shown(True))
            for index, text in plan.sums.items()
        ]
        return f"<c:spPr><a:noFill/>{NO_LINE}</c:spPr>{upright}" + (all_labels(sums) if name == labels else "")
    name = name if name in chart.series else chart.first[0]
    edge = stroke(palette["paper"], 1.5) if chart.kind == "pie" else NO_LINE

    def look(colour: str) -> str:
        return f"<c:spPr>{palette[colour].fill()}{edge}</c:spPr>"

    points = "".join(
        f"<c:dPt>{tags(idx=row_of(plan, index))}{upright}{tags(bubble3D=0)}{look(colour)}</c:dPt>"
        for index, colour in sorted(chart.point_colours.items())
    )
    return look(chart.colour(name)) + upright + points + value_labels(plan, palette, name)


def line_look(plan: Plan, palette: Palette, name: str) -> str:
    chart, colour = plan.chart, palette[plan.chart.colour(name)]
    line = f"<c:spPr>{NO_LINE if plan.x_scale else stroke(colour, chart.line_width(name))}</c:spPr>"

    def marker(size: int) -> str:
        dot = tags(symbol="circle", size=size) + f"<c:spPr>{colour.fill()}{NO_LINE}</c:spPr>"
        return f"<c:marker>{dot if size else tags(symbol='none')}</c:marker>"

    marked = plan.marked(name)
    is_all = len(marked) == sum(other == name for other, _ in plan.points)
    sizes = dict.fromkeys([] if is_all else marked, 6) | dict.fromkeys(chart.highlighted, 11)
    points = "".join(
        f"<c:dPt>{tags(idx=row_of(plan, index))}{marker(size)}{line}</c:dPt>" for index, size in sorted(sizes.items())
    )
    return line + marker((8 if plan.x_scale else 6) * is_all) + points + value_labels(plan, palette, name)


def label(plan: Plan, index: int, content: str) -> str:
    return f"<c:dLbl>{tags(idx=row_of(plan, index))}{content}</c:dLbl>"


def all_labels(labels: list[str], otherwise: str = "") -> str:
    return f"<c:dLbls>{''.join(labels)}{otherwise or shown()}</c:dLbls>" if labels or otherwise else ""


def typed(text: Text, palette: Palette) -> str:
    return f'<c:tx><c:rich><a:bodyPr wrap="none"/><a:lstStyle/>{paragraphs(text, palette)}</c:rich></c:tx>'


def value_labels(plan: Plan, palette: Palette, name: str) -> str:
    """They show the sheet's own values, so they follow when someone edits it."""
    chart, contents = plan.chart, {}
    for (owner, index), text in sorted(plan.values.items()):
        if owner != name:
            continue
        is_inside, is_name = text.side == "inside", text.align == "left"
        colour = (
            palette[palette.on(chart.colour(name, index))]
            if is_inside
            else palette[text.colour].legible_on(palette["paper"])
        )
        look = f"<c:spPr><a:noFill/>{NO_LINE}</c:spPr>" + text_look(
            text.font.size, colour, text.font.bold, 'wrap="none"'
        )
        if chart.kind == "pie":
            contents[index] = number_format("0%") + look + shown(share=True)
            continue
        position = "ctr" if is_inside else "outEnd" if (name, index) in plan.bars else SIDES[text.side]
        contents[index] = (
            number_format(plan.numbers[name].code) + look + tags(dLblPos=position) + shown(not is_name, is_name)
        )
    # When all have one, the series says so, and a bar that is added later has one too.
    is_all = len(contents) == sum(value is not None for value in chart.series[name])
    usual = max(contents.values(), key=list(contents.values()).count) if is_all else ""
    return all_labels([label(plan, index, content) for index, content in contents.items() if content != usual], usual)
