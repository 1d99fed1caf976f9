"""Charts of Excel's own, which follow their cells."""

import re

from book_formats import is_text
from book_options import CHART, Options
from book_plan import Plan
from book_styles import Look, Styles
from choices import choose
from common import Problem, width_of
from tables import column_of
from xlsxwriter import Workbook
from xlsxwriter.chart import Chart

TYPES = {
    "bar": {"type": "column"},
    "barh": {"type": "bar"},
    "stacked": {"type": "column", "subtype": "stacked"},
    "line": {"type": "line"},
    "pie": {"type": "pie"},
    "scatter": {"type": "scatter"},
}
MOST_LABELS = 12
#: In pixels.
HEIGHT, MOST_HEIGHT, BAR, FRAME = 320, 1600, 12, 120
#: In characters. Longer ones would be slanted below upright bars, and leave those little room.
SHORT_LABEL, LABELS_ACROSS = 12, 80


class ChartMaker:
    def __init__(self, given: object, plan: Plan, styles: Styles, codes: dict[str, str]) -> None:
        self.spec = spec = Options(given, CHART, "chart")
        self.plan, self.styles, self.brand, self.codes = plan, styles, styles.brand, codes
        self.kind = kind = choose(spec.text("type", "bar"), TYPES, "type of chart")
        if not spec.text("x") or not spec.items("y"):
            raise Problem('A chart needs "x" and "y".')
        self.names = [column_of(plan.table, name, numeric=name not in plan.formulas) for name in spec.pairs("y")]
        self.across = column_of(plan.table, spec.text("x"), numeric=kind == "scatter")
        self.values = plan.table[self.names].select_dtypes("number").fillna(0)
        self.code = spec.text("format") or codes[self.names[0]]
        self.font = {"name": styles.font, "size": 10, "color": f"#{self.brand.soft}"}
        is_sparse = kind in ("bar", "barh") and self.values.size <= MOST_LABELS
        self.has_labels = spec.given.get("labels", kind == "pie" or is_sparse)
        self.labels = [str(label) for label in plan.table[self.across]]
        known = self.names if len(self.names) > 1 or kind in ("line", "scatter") else dict.fromkeys(self.labels)
        self.highlights = {choose(name, known, "label or series") for name in spec.items("highlight")}
        self.check_room()
        longest = max(map(width_of, self.labels), default=0)
        is_long = is_text(plan, self.across) and self.codes[self.across] == "General" and longest > SHORT_LABEL
        self.is_lying = kind == "barh" or (
            kind in ("bar", "stacked") and is_long and longest * len(self.labels) > LABELS_ACROSS
        )
        bars = 1 if kind == "stacked" else len(self.names)
        needed = FRAME + len(self.labels) * BAR * (bars + 1) if self.is_lying else 0
        self.height = min(max(HEIGHT, needed), MOST_HEIGHT)

    def check_room(self) -> None:
        colours = len(self.brand.series)
        if self.kind == "pie" and (
            len(self.names) > 1 or len(self.labels) > colours or self.values.lt(0).any(axis=None)
        ):
            raise Problem(f'A pie takes one "y" of up to {colours} rows, none of them negative. Use "barh".')
        if len(self.names) > colours:
            raise Problem(f'A chart can tell apart {colours} of "y", and this one has {len(self.names)}.')

    def make(self, book: Workbook, width: float, height: float) -> Chart:
        chart, brand = book.add_chart(TYPES[self.kind] | (TYPES["barh"] if self.is_lying else {})), self.brand
        for name, colour in zip(self.names, brand.series, strict=False):
            chart.add_series(self.series(name) | self.paint(self.colour(name, colour)))
        heading = {"name": self.styles.heading_font, "size": 12, "bold": True, "color": f"#{brand.ink}"}
        # The joiner keeps a title such as "Up!Q1" from being taken for a reference.
        title = self.spec.text("title").replace("!", "!\u2060")
        chart.set_title({"name": title, "name_font": heading} if title else {"none": True})
        has_legend = len(self.names) > 1 or self.kind == "pie"
        chart.set_legend({"position": "bottom", "font": self.font} if has_legend else {"none": True})
        chart.set_chartarea({"border": {"color": f"#{brand.rule}"}})
        chart.set_size({"width": width, "height": height})
        if self.is_lying and self.has_labels:
            # Left alone, the longest bar pushes its value out of the frame.
            left = min((30 + 7 * max(map(width_of, self.labels))) / width, 0.5)
            top, bottom = (50 if title else 16) / height, 1 - (45 if has_legend else 16) / height
            chart.set_plotarea(
                {"layout": {"x": left, "y": top, "width": 1 - left - 70 / width, "height": bottom - top}}
            )
        if self.kind != "pie":
            chart.set_x_axis(self.value_axis() if self.is_lying else self.label_axis())
            chart.set_y_axis(self.label_axis() if self.is_lying else self.value_axis())
        return chart

    def series(self, name: str) -> Look:
        plan, at, across = self.plan, self.plan.position(name), self.plan.position(self.across)
        labels: Look = {"value": True, "num_format": self.code}
        if self.kind == "pie":
            labels = {"percentage": True, "num_format": "0%", "position": "outside_end"}
        elif self.kind == "line":
            labels["position"] = "above"
        return {
            "name": [plan.name, plan.top, at],
            "categories": [plan.name, plan.top + 1, across, plan.last, across],
            "values": [plan.name, plan.top + 1, at, plan.last, at],
            "data_labels": labels | {"font": self.font} if self.has_labels else None,
        }

    def colour(self, name: str, own: str) -> str:
        if not self.highlights:
            return f"#{own}"
        if name not in self.highlights:
            return f"#{self.brand.muted}"
        return f"#{self.brand.accent if len(self.highlights) == 1 else own}"

    def paint(self, colour: str) -> Look:
        if self.kind == "line":
            return {"line": {"color": colour, "width": 2.25}}
        if self.kind == "scatter":
            return {"marker": {"type": "circle", "size": 7, "fill": {"color": colour}, "border": {"none": True}}}
        if self.kind == "pie":
            fills = map(self.colour, self.labels, self.brand.series)
            return {"points": [{"fill": {"color": fill}, "border": {"color": "#FFFFFF"}} for fill in fills]}
        marked = {"fill": {"color": f"#{self.brand.accent}"}}
        points = [marked if label in self.highlights else None for label in self.labels] if self.highlights else []
        return {"fill": {"color": colour}, "gap": 60, "points": points if len(self.names) == 1 else []}

    def value_axis(self) -> Look:
        grid = {"visible": not self.has_labels, "line": {"color": f"#{self.brand.rule}", "width": 0.75}}
        # The steps of a wide range are whole numbers.
        is_wide = not self.values.empty and self.values.max(axis=None) - self.values.min(axis=None) >= 20
        code = (
            re.sub(r"(?<=#,##0)\.0+(?![0,])", "", self.code) if is_wide and not self.spec.text("format") else self.code
        )
        axis = {"num_font": self.font, "num_format": code, "line": {"none": True}, "major_gridlines": grid}
        named = self.axis_name(self.names[0]) if len(self.names) == 1 else {}
        return axis | {"visible": not self.has_labels, "min": self.lowest()} | named

    def lowest(self) -> float | None:
        """None leaves the axis free, so that it follows the cells when they change."""
        if self.kind not in ("bar", "barh", "stacked") or self.values.empty:
            return None
        low, high = float(self.values.min(axis=None)), float(self.values.max(axis=None))
        if low < 0 and self.has_labels and self.kind != "stacked":
            # Room for the value beside the longest bar.
            return low - (max(high, 0) - low) * (0.3 if self.is_lying else 0.15)
        # Where all bars are nearly as long, Excel starts just below them, and small differences look large.
        return 0 if low > high * 0.8 else None

    def label_axis(self) -> Look:
        return {
            "num_font": self.font,
            "num_format": self.codes[self.across],
            "line": {"color": f"#{self.brand.muted}"},
            "major_tick_mark": "none",
            "label_position": "low",
            "reverse": self.is_lying,
            # An axis of dates would move each bar's label to the start of its month.
            "text_axis": self.kind not in ("line", "scatter"),
        } | self.axis_name(self.across)

    def axis_name(self, column: str) -> Look:
        name = [self.plan.name, self.plan.top, self.plan.position(column)]
        return {"name": name, "name_font": self.font | {"bold": False}} if self.kind == "scatter" else {}
