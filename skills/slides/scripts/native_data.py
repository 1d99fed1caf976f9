"""The sheet behind an editable chart."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from chart_legend import legend_name
from chart_model import Values
from chart_plan import Plan
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.chart.xlsx import CategoryWorkbookWriter, XyWorkbookWriter
from xlsxwriter import Workbook

# The series that only carry something: a waterfall's bars in the air, and the figures above stacks.
HELPERS = {False: ("(base)", "(below zero)", "(labels)"), True: ("（底座）", "（零以下）", "（标签）")}


class TextStaysText:
    """Left to itself, the sheet's writer turns a label that starts with = into a formula."""

    @contextmanager
    def _open_worksheet(self, file: Any) -> Iterator[tuple[Any, Any]]:
        with Workbook(file, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
            yield book, book.add_worksheet()


class CategorySheet(TextStaysText, CategoryWorkbookWriter):
    pass


class PointSheet(TextStaysText, XyWorkbookWriter):
    pass


def columns_of(plan: Plan) -> dict[str, Values]:
    """In the order in which they are stacked, and then those of the second axis."""
    chart = plan.chart
    base, below, labels = HELPERS[chart.chinese]
    columns = {name: chart.series[name] for name in chart.first}
    if chart.kind == "waterfall":
        spans = [sorted(round(end, 9) for end in span) for span in chart.spans().values()]
        # Office stacks what is above zero apart from what is below, so a bar that crosses it is two.
        columns = {
            base: [max(low, 0) + min(high, 0) for low, high in spans],
            chart.first[0]: [round(max(high, 0) - max(low, 0), 9) or None for low, high in spans],
        }
        if any(low < 0 for low, _ in spans):
            columns[below] = [round(min(low, 0) - min(high, 0), 9) or None for low, high in spans]
    if plan.sums:
        columns[labels] = [0] * len(chart.labels)
    return columns | {name: chart.series[name] for name in chart.second}


def row_of(plan: Plan, index: int) -> int:
    """Where a label lies in the sheet, which may have rows for the periods that the data skips."""
    return plan.axis.slots[index] if plan.axis.names and plan.chart.dates else index


def chart_data(plan: Plan) -> Any:
    chart = plan.chart
    if chart.kind == "scatter":
        points = XyChartData()
        vars(points)["_workbook_writer"] = PointSheet(points)
        for name, values in chart.series.items():
            series = points.add_series(name)
            for x, y in zip(chart.x_values, values, strict=True):
                series.add_data_point(x, y)
        return points
    data = CategoryChartData()
    vars(data)["_workbook_writer"] = CategorySheet(data)
    categories = chart.dates if plan.axis.calendar else plan.axis.names or [label or " " for label in chart.labels]
    data.categories = categories
    for name, values in columns_of(plan).items():
        by_row = {row_of(plan, index): value for index, value in enumerate(values)}
        data.add_series(
            legend_name(chart, name) if name in chart.series else name, map(by_row.get, range(len(categories)))
        )
    return data
