"""Where each part of a chart goes. A picture and an editable chart are both drawn from this, so they agree."""

import math
from dataclasses import dataclass, field, replace

from chart_axis import LabelAxis
from chart_model import SERIES_COLOURS, Chart
from chart_scale import Numbers, Scale
from geometry import Box, Point
from text_size import Font, with_minus
from themes import WHITE, Brand, contrast, distance, legible, mix

LINE_HEIGHT = 1.25
GAP = 8
Key = tuple[str, int]


@dataclass(frozen=True)
class Text:
    lines: list[str]
    box: Box
    font: Font
    colour: str = "ink"
    align: str = "center"
    # For a value: above, below, left, right or inside, seen from its bar or point.
    side: str = ""

    @staticmethod
    def of(text: str, font: Font, width: float = math.inf, colour: str = "ink", align: str = "center") -> "Text":
        lines = font.wrap(with_minus(text), width)
        box = Box(0, 0, max(map(font.width, lines)), len(lines) * font.size * LINE_HEIGHT)
        return Text(lines, box, font, colour, align)

    def at(self, left: float, top: float) -> "Text":
        return replace(self, box=self.box._replace(left=left, top=top))

    def beside(self, target: Box, side: str, gap: float = 3) -> "Text":
        x, y = target.centre
        across, down = (target.width + self.box.width) / 2 + gap, (target.height + self.box.height) / 2 + gap
        x += {"left": -across, "right": across}.get(side, 0)
        y += {"above": -down, "below": down}.get(side, 0)
        return replace(self, box=Box.around((x, y), self.box.width, self.box.height), side=side)


@dataclass(frozen=True)
class Rule:
    start: Point
    end: Point
    dashed: bool = False


@dataclass
class Plan:
    chart: Chart
    whole: Box
    font: Font
    numbers: dict[str, Numbers]
    plot: Box = Box(0, 0, 0, 0)
    heading: list[Text] = field(default_factory=list)
    # Each entry's colour, and its text, which leaves room for the colour at its left.
    legend: list[tuple[str, Text]] = field(default_factory=list)
    axis: LabelAxis = field(default_factory=lambda: LabelAxis(1, []))
    scale: Scale = Scale(0, 1, 1, Numbers())
    second_scale: Scale | None = None
    x_scale: Scale | None = None
    sideways: bool = False
    # It is left out when every bar carries its value.
    shows_scale: bool = True
    ticks: list[Text] = field(default_factory=list)
    bars: dict[Key, Box] = field(default_factory=dict)
    points: dict[Key, Point] = field(default_factory=dict)
    values: dict[Key, Text] = field(default_factory=dict)
    # What stands above a stack, or a waterfall's bar.
    sums: dict[int, Text] = field(default_factory=dict)
    # Drawn on the chart, and no part of its data.
    notes: list[Text] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    areas: list[Box] = field(default_factory=list)

    @property
    def texts(self) -> list[Text]:
        legend = (text for _, text in self.legend)
        return [*self.heading, *legend, *self.ticks, *self.values.values(), *self.sums.values(), *self.notes]

    def at(self, along: float, value: float, name: str = "") -> Point:
        """`along` is a share of the label axis."""
        scale = self.second_scale if self.second_scale and name in self.chart.second else self.scale
        plot, share = self.plot, scale.share(value)
        if self.sideways:
            return plot.left + share * plot.width, plot.top + along * plot.height
        return plot.left + along * plot.width, plot.bottom - share * plot.height

    def along(self, index: int, within: float = 0.5) -> float:
        if self.x_scale:
            return self.x_scale.share(self.chart.x_values[index])
        return (self.axis.slots[index] + within) / self.axis.count

    def segments(self) -> list[tuple[Point, Point]]:
        if self.x_scale:
            return []
        pairs = ((point, self.points.get((name, index + 1))) for (name, index), point in self.points.items())
        return [(start, end) for start, end in pairs if end]

    def marked(self, name: str) -> list[int]:
        """The points that get a dot: all of a few, and of many only those that no line would show."""
        indexes = [index for other, index in self.points if other == name]
        if self.x_scale or len(self.chart.labels) <= 12:
            return indexes
        return [at for at in indexes if (name, at - 1) not in self.points and (name, at + 1) not in self.points]

    def cuts(self) -> list[Box]:
        """A gap across each total that is not drawn to its full length."""
        bars = [bar for (_, index), bar in self.bars.items() if self.chart.floor and index in self.chart.totals]
        if self.sideways:
            return [Box(bar.left + 8, bar.top - 1, 4, bar.height + 2) for bar in bars]
        return [Box(bar.left - 1, bar.bottom - 12, bar.width + 2, 4) for bar in bars]

    def place_marks(self) -> None:
        chart = self.chart
        lanes = 1 if chart.is_stacked else len(chart.first)
        for (name, index), (start, end) in chart.spans().items() if chart.has_bars else ():
            lane = 0 if chart.is_stacked else chart.first.index(name)
            gap = bar_gap(lanes)
            near, far = ((gap / 2 + lane + edge) / (lanes + gap) for edge in (0, 1))
            corners = self.at(self.along(index, near), start or chart.floor), self.at(self.along(index, far), end)
            self.bars[name, index] = Box.between(*corners)
        for name in chart.second if chart.has_bars else chart.series:
            for index, value in enumerate(chart.series[name]):
                if value is not None:
                    self.points[name, index] = self.at(self.along(index), value, name)


def bar_gap(lanes: int) -> float:
    """Between two groups, in widths of a bar, as Office counts it."""
    return 0.5 if lanes == 1 else 1.0


def colours_of(brand: Brand) -> dict[str, str]:
    """By the names that a chart gives them."""
    series = [*brand.series, *(mix(colour, WHITE, 0.5) for colour in brand.series)]
    greys = {"ink": brand.ink, "soft": brand.soft, "muted": brand.muted, "rule": brand.rule, "paper": WHITE}
    total = brand.soft if looks_like_a_change(series[0], brand) else series[0]
    signs = {"good": brand.positive, "bad": brand.negative, "total": total}
    return {**dict(zip(SERIES_COLOURS, series, strict=False)), **greys, **signs}


def looks_like_a_change(colour: str, brand: Brand) -> bool:
    """In a red or green brand's own colour, a waterfall's totals would read as losses or gains."""
    return min(distance(colour, brand.positive), distance(colour, brand.negative)) < 90


def text_colour(colours: dict[str, str], wanted: str, fill: str) -> str:
    """Six digits, of a colour that can be read on that fill."""
    own, behind = colours.get(wanted, wanted), colours.get(fill, fill)
    if fill == "paper":
        return legible(own, behind)
    return max(colours["ink"], colours["paper"], key=lambda colour: contrast(colour, behind))
