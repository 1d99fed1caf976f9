"""Draws a chart's plan as a PNG or an SVG."""

import io
import math

import matplotlib
from brand import Brand, load_brand
from chart_layout import plan_chart
from chart_model import Chart
from chart_plan import LINE_HEIGHT, Plan, Text, colours_of, text_colour
from geometry import Box, Point
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import Wedge
from text_size import Font

FALLBACK_FONTS = ["Noto Sans CJK SC", "DejaVu Sans"]
TEXT_SIZE = 10.5
TALLEST = 11 * 72


def draw_picture(chart: Chart, file_format: str, size: tuple[float, float], brand: Brand | None) -> bytes:
    brand = brand or load_brand()
    installed = {font.name for font in fontManager.ttflist}
    families = [family for family in (brand.body_font, *FALLBACK_FONTS) if family in installed]
    width, height, font = size[0] * 72, size[1] * 72, Font(families[0], TEXT_SIZE)
    plan = plan_chart(chart, width, height, font, tallest=max(height, TALLEST))
    width, height = plan.whole[2:]
    look = {"font.family": families, "text.parse_math": False, "svg.fonttype": "none"}
    with matplotlib.rc_context(look):  # type: ignore[arg-type]
        figure = Figure(figsize=(width / 72, height / 72))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        Painter(axes, plan, colours_of(brand)).paint()
        image = io.BytesIO()
        figure.savefig(image, format=file_format, dpi=200)
    # A browser has other fonts, and falls back on one with serifs.
    return (
        image.getvalue().replace(b"'DejaVu Sans'", b"Arial, sans-serif") if file_format == "svg" else image.getvalue()
    )


class Painter:
    def __init__(self, axes: Axes, plan: Plan, colours: dict[str, str]) -> None:
        self.axes, self.plan, self.chart, self.colours = axes, plan, plan.chart, colours

    def colour(self, name: str) -> str:
        return f"#{self.colours.get(name, name)}"

    def boxes(self, boxes: list[Box], colours: list[str], alpha: float = 1) -> None:
        corners = [[box[:2], (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)] for box in boxes]
        fills = [self.colour(colour) for colour in colours]
        self.axes.add_collection(PolyCollection(corners, facecolors=fills, alpha=alpha, linewidths=0), autolim=False)

    def line(self, points: list[Point], colour: str, width: float, style: str = "-", layer: float = 2) -> None:
        xs, ys = zip(*points, strict=True)
        self.axes.plot(xs, ys, style, color=self.colour(colour), linewidth=width, zorder=layer, solid_capstyle="round")

    def write(self, text: Text, colour: str) -> None:
        x = {"left": text.box.left, "right": text.box.right}.get(text.align, text.box.centre[0])
        size, weight = text.font.size, "bold" if text.font.bold else "normal"
        for index, line in enumerate(text.lines):
            baseline = text.box.top + size * (index * LINE_HEIGHT + 0.97)
            self.axes.text(x, baseline, line, ha=text.align, size=size, weight=weight, color=f"#{colour}")

    def paint(self) -> None:
        plan = self.plan
        if self.chart.kind == "pie":
            self.paint_pie()
        else:
            self.paint_axes()
            self.boxes(list(plan.bars.values()), [self.chart.colour(*key) for key in plan.bars])
            self.boxes(plan.cuts(), ["paper"])
            self.paint_lines()
        for rule in plan.rules:
            self.line([rule.start, rule.end], "ink" if rule.dashed else "soft", 0.9, "--" if rule.dashed else "-", 3)
        lines = {self.chart.colour(name) for name, _ in plan.points if not plan.x_scale}
        for colour, text in plan.legend:
            size = plan.font.size
            centre = text.box.left - size * 1.1, text.box.top + size * LINE_HEIGHT / 2
            self.boxes([Box.around(centre, *((size * 1.3, 2.2) if colour in lines else (size * 0.8,) * 2))], [colour])
        fills = {id(text): self.chart.colour(*key) for key, text in plan.values.items() if text.side == "inside"}
        for text in plan.texts:
            self.write(text, text_colour(self.colours, text.colour, fills.get(id(text), "paper")))

    def paint_pie(self) -> None:
        [(name, given)] = self.chart.series.items()
        values, radius, start = [value or 0 for value in given], self.plan.plot.width / 2, -90.0
        for index, value in enumerate(values):
            end, colour = start + 360 * value / sum(values), self.colour(self.chart.colour(name, index))
            self.axes.add_patch(Wedge(self.plan.plot.centre, radius, start, end, width=radius / 2, fc=colour, ec="w"))
            start = end

    def paint_axes(self) -> None:
        plan, scale = self.plan, self.plan.scale
        self.boxes(plan.areas, ["soft"], alpha=0.12)
        for tick in scale.ticks if plan.shows_scale else ():
            self.line([plan.at(0, tick), plan.at(1, tick)], "rule", 0.6, layer=0)
        base = min(max(0, scale.low), scale.high)
        self.line([plan.at(0, base), plan.at(1, base)], "muted", 0.9)
        for slot, [label, *_] in plan.axis.ticks.items():
            x, y = plan.at((slot + 0.5) / plan.axis.count, scale.low)
            if plan.axis.slanted:
                slant = {"rotation": 45, "rotation_mode": "anchor", "ha": "right", "va": "center"}
                self.axes.text(x, y + 7, label, slant, size=plan.font.size, color=self.colour("soft"))
            elif len(plan.axis.ticks) < plan.axis.count:
                self.line([(x, y), (x, y + 3)], "muted", 0.9)

    def paint_lines(self) -> None:
        plan, chart = self.plan, self.chart
        for name in dict.fromkeys(name for name, _ in plan.points):
            colour = chart.colour(name)
            points = [plan.points.get((name, index), (math.nan, math.nan)) for index in range(len(chart.labels))]
            layer = 2 if colour == "muted" else 2.5
            if not plan.x_scale:
                self.line(points, colour, chart.line_width(name), layer=layer)
            for size, indexes in ((4.5, plan.marked(name)), (7.5, sorted(chart.highlighted))):
                xs, ys = ([points[index][way] for index in indexes] for way in (0, 1))
                self.axes.scatter(xs, ys, size**2, self.colour(colour), linewidths=0, zorder=layer)
