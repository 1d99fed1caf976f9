"""Draws a chart's plan as one of PowerPoint's own, whose figures people can edit."""

from datetime import date
from typing import Any

from canvas import Canvas
from chart_layout import plan_chart
from chart_model import Chart
from chart_plan import Plan, bar_gap
from chart_scale import Scale
from drawingml import element, emu
from geometry import Box
from lxml.etree import tostring
from native_data import chart_data, columns_of
from native_markup import NO_LINE, add_drawing, layout, number_format, paragraphs, stroke, tags, text_look
from native_series import bar_look, line_look
from palette import Palette
from pptx.enum.chart import XL_CHART_TYPE
from text_size import Font

LABELS, VALUES, SECOND_LABELS, SECOND_VALUES = 1, 2, 3, 4
CLEAR = f"<c:spPr><a:noFill/>{NO_LINE}</c:spPr>"


def draw_chart(canvas: Canvas, chart: Chart, box: Box) -> None:
    chart.chinese |= canvas.chinese
    plan = plan_chart(chart, box.width, box.height, Font(canvas.template.body_font, canvas.sizes(14, 14)[0]))
    # python-pptx writes the sheet, and the references to it. The rest is replaced.
    kind = XL_CHART_TYPE.XY_SCATTER if plan.x_scale else XL_CHART_TYPE.LINE
    frame = canvas.slide.shapes.add_chart(kind, *emu(box), chart_data(plan))
    frame.element.xpath("./*/p:cNvPr")[0].set("descr", chart.title or ", ".join(chart.series))
    space = frame.chart._chartSpace
    sources = dict(zip(columns_of(plan), space.xpath("//c:ser"), strict=True))
    body = ChartMarkup(plan, canvas.palette, sources).whole()
    parts = [tags(date1904=0), tags(roundedCorners=0), body, CLEAR, text_look(plan.font.size, canvas.palette["soft"])]
    space[:] = [*map(element, parts), space.externalData]
    texts = [*plan.heading[1:], *plan.notes, *plan.ticks[-1:] * bool(plan.x_scale and chart.x_name)]
    if texts or plan.rules or plan.areas:
        space.append(element(f'<c:userShapes r:id="{add_drawing(frame.chart.part, plan, canvas.palette, texts)}"/>'))
    canvas.adopt(frame)


def serial(day: date) -> int:
    return (day - date(1899, 12, 30)).days


class ChartMarkup:
    def __init__(self, plan: Plan, palette: Palette, sources: dict[str, Any]) -> None:
        self.plan, self.chart, self.palette, self.sources = plan, plan.chart, palette, sources

    def whole(self) -> str:
        plan = self.plan
        area = f"<c:plotArea>{layout(plan.plot, plan.whole, inner=True)}{self.plots()}{self.axes()}{CLEAR}</c:plotArea>"
        return f"<c:chart>{self.title()}{area}{self.legend()}{tags(plotVisOnly=1, dispBlanksAs='gap')}</c:chart>"

    def title(self) -> str:
        if not self.plan.heading:
            return tags(autoTitleDeleted=1)
        text = self.plan.heading[0]
        rich = f"<c:tx><c:rich><a:bodyPr/><a:lstStyle/>{paragraphs(text, self.palette)}</c:rich></c:tx>"
        place = layout(Box(0, 0, 0, 0), self.plan.whole, sized=False)
        return f"<c:title>{rich}{place}{tags(overlay=0)}</c:title>{tags(autoTitleDeleted=0)}"

    def legend(self) -> str:
        plan, is_pie = self.plan, self.chart.kind == "pie"
        if not plan.legend:
            return ""
        boxes = [text.box for _, text in plan.legend]
        widest = max(box.width for box in boxes)
        corner = max(box.left for box in boxes) + widest + 8, max(box.bottom for box in boxes) + 4
        box = Box.between(
            (boxes[0].left - plan.font.size * 2.6, boxes[0].top), (min(corner[0], plan.whole.width), corner[1])
        )
        helpers = (index for index, name in enumerate(self.sources) if name not in self.chart.series)
        hidden = "".join(f"<c:legendEntry>{tags(idx=index, delete=1)}</c:legendEntry>" for index in helpers)
        look = text_look(plan.font.size, self.palette["ink" if is_pie else "soft"])
        place = tags(legendPos="r" if is_pie else "t") + hidden + layout(box, plan.whole) + tags(overlay=0)
        return f"<c:legend>{place}{look}</c:legend>"

    def series(self, names: list[str], as_lines: bool) -> str:
        markup = ""
        for name in names:
            source, index = self.sources[name], list(self.sources).index(name)
            title, *figures = (
                tostring(part, encoding="unicode") for part in source.xpath("c:tx | c:cat | c:val | c:xVal | c:yVal")
            )
            look = (line_look if as_lines else bar_look)(self.plan, self.palette, name)
            parts = [tags(idx=index, order=index), title, look, *figures, tags(smooth=0) * as_lines]
            markup += f"<c:ser>{''.join(parts)}</c:ser>"
        return markup

    def lines(self, names: list[str], *axes: int) -> str:
        ends = tags(marker=1) + "".join(tags(axId=axis) for axis in axes)
        return f"<c:lineChart>{tags(grouping='standard', varyColors=0)}{self.series(names, True)}{ends}</c:lineChart>"

    def plots(self) -> str:
        chart, axes = self.chart, tags(axId=LABELS) + tags(axId=VALUES)
        names = [name for name in self.sources if name not in chart.second]
        if chart.kind == "pie":
            ring = tags(varyColors=1) + self.series(names, False) + tags(firstSliceAng=0, holeSize=50)
            return f"<c:doughnutChart>{ring}</c:doughnutChart>"
        if chart.kind == "scatter":
            dots = tags(scatterStyle="lineMarker", varyColors=0) + self.series(names, True)
            return f"<c:scatterChart>{dots}{axes}</c:scatterChart>"
        second = self.lines(chart.second, SECOND_LABELS, SECOND_VALUES) if chart.second else ""
        if chart.kind == "line":
            return self.lines(names, LABELS, VALUES) + second
        is_stacked = chart.is_stacked or chart.kind == "waterfall"
        start = tags(
            barDir="bar" if self.plan.sideways else "col",
            grouping="stacked" if is_stacked else "clustered",
            varyColors=0,
        )
        end = tags(gapWidth=round(100 * bar_gap(1 if is_stacked else len(names))), overlap=100 * is_stacked)
        return f"<c:barChart>{start}{self.series(names, False)}{end}{axes}</c:barChart>{second}"

    def axes(self) -> str:
        plan = self.plan
        if self.chart.kind == "pie":
            return ""
        labels = self.value_axis(LABELS, VALUES, plan.x_scale, "b") if plan.x_scale else self.label_axis(LABELS, VALUES)
        markup = labels + self.value_axis(VALUES, LABELS, plan.scale, "b" if plan.sideways else "l")
        if plan.second_scale:
            markup += self.label_axis(SECOND_LABELS, SECOND_VALUES)
            markup += self.value_axis(SECOND_VALUES, SECOND_LABELS, plan.second_scale, "r")
        return markup

    def label_axis(self, own: int, crossing: int) -> str:
        plan, axis, calendar = self.plan, self.plan.axis, self.plan.axis.calendar
        ends = {"max": serial(calendar.end), "min": serial(calendar.start)} if calendar else {}
        # LibreOffice leaves labels out by itself only while it may also turn them.
        turn = -2700000 if axis.slanted else -60000000 if axis.every > 1 else 0
        scaling = tags(orientation="maxMin" if plan.sideways else "minMax", **ends)
        common = (
            f"{tags(axId=own)}<c:scaling>{scaling}</c:scaling>"
            + tags(delete=int(own != LABELS), axPos="l" if plan.sideways else "b")
            + number_format(f"[$-{804 if self.chart.chinese else 409}]{calendar.code}" if calendar else "General")
            + tags(
                majorTickMark="out" if len(axis.ticks) < axis.count else "none", minorTickMark="none", tickLblPos="low"
            )
            + f"<c:spPr>{stroke(self.palette['muted'], 1)}</c:spPr>"
            + text_look(plan.font.size, self.palette["soft"], body=f'rot="{turn}" vert="horz"')
            + tags(crossAx=crossing, crosses="autoZero", auto=0)
        )
        if not calendar:
            skips = tags(lblOffset=100, tickLblSkip=axis.every, tickMarkSkip=axis.every, noMultiLvlLbl=1)
            return f"<c:catAx>{common}{skips}</c:catAx>"
        steps = tags(
            lblOffset=100, baseTimeUnit=calendar.base, majorUnit=calendar.step, majorTimeUnit=calendar.step_unit
        )
        return f"<c:dateAx>{common}{steps}</c:dateAx>"

    def value_axis(self, own: int, crossing: int, scale: Scale, side: str) -> str:
        plan = self.plan
        # With nothing drawn at a fixed height, the axis may grow with the figures that someone types in.
        is_free = not (plan.shows_scale or plan.rules or plan.areas or plan.sums or scale.low)
        ends = tags(orientation="minMax", max=None if is_free else f"{scale.high:.12g}", min=f"{scale.low:.12g}")
        grid = f"<c:majorGridlines><c:spPr>{stroke(self.palette['rule'], 0.75)}</c:spPr></c:majorGridlines>"
        is_far = own == SECOND_VALUES or plan.sideways
        return (
            f"<c:valAx>{tags(axId=own)}<c:scaling>{ends}</c:scaling>"
            + tags(delete=int(not plan.shows_scale), axPos=side)
            + grid * (own == VALUES and plan.shows_scale)
            + number_format(scale.numbers.code)
            + tags(majorTickMark="none", minorTickMark="none", tickLblPos="nextTo" if is_far else "low")
            + CLEAR
            + text_look(plan.font.size, self.palette["soft"], body='rot="0" vert="horz"')
            + tags(crossAx=crossing, crosses="max" if is_far else "autoZero")
            + tags(
                crossBetween="midCat" if plan.x_scale else "between",
                majorUnit=None if is_free else f"{scale.step:.12g}",
            )
            + "</c:valAx>"
        )
