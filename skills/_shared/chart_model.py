"""What a chart shows, once its description has been checked."""

from dataclasses import dataclass, field
from datetime import date

Values = list[float | None]
SERIES_COLOURS = tuple(f"series{number}" for number in range(1, 13))


@dataclass(frozen=True)
class Annotation:
    series: str
    index: int
    text: str


@dataclass(frozen=True)
class Band:
    """Along "x" it runs between two labels, by their index. Along "y" it runs between two values, or is a line."""

    axis: str
    start: float
    end: float
    text: str


@dataclass
class Chart:
    kind: str
    title: str
    unit: str
    labels: list[str]
    series: dict[str, Values]
    x_name: str = ""
    x_values: list[float] = field(default_factory=list)
    dates: list[date] = field(default_factory=list)
    # The series that are drawn as lines against the second axis.
    second: list[str] = field(default_factory=list)
    second_unit: str = ""
    highlighted: set[int] = field(default_factory=set)
    # A colour is the name of its part in the theme, or six hexadecimal digits.
    series_colours: dict[str, str] = field(default_factory=dict)
    point_colours: dict[int, str] = field(default_factory=dict)
    annotations: list[Annotation] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)
    totals: set[int] = field(default_factory=set)
    # Where the axis of a waterfall starts, if its steps would be slivers beside whole totals.
    floor: float = 0
    decimals: int | None = None
    chinese: bool = False

    @property
    def first(self) -> list[str]:
        return [name for name in self.series if name not in self.second]

    @property
    def has_bars(self) -> bool:
        return self.kind not in ("line", "scatter", "pie")

    @property
    def is_stacked(self) -> bool:
        return self.kind in ("stacked", "stackedh")

    def colour(self, name: str, index: int | None = None) -> str:
        if index is not None and index in self.point_colours and name not in self.second:
            return self.point_colours[index]
        return self.series_colours[name]

    def line_width(self, name: str) -> float:
        return 1.5 if self.series_colours[name] == "muted" else 2.5

    def spans(self) -> dict[tuple[str, int], tuple[float, float]]:
        """The values at which each bar begins and ends."""
        found = {}
        above, below, level = [0.0] * len(self.labels), [0.0] * len(self.labels), 0.0
        for name in self.first:
            for index, value in enumerate(self.series[name]):
                if value is None:
                    continue
                start = 0.0
                if self.kind == "waterfall":
                    start = 0.0 if index in self.totals else level
                    level = start + value
                elif self.is_stacked:
                    side = below if value < 0 else above
                    start, side[index] = side[index], side[index] + value
                found[name, index] = (start, start + value)
        return found
