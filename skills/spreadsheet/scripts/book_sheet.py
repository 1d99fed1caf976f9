"""Writes one sheet: its title and key figures, its table, its notes and its charts."""

import datetime
import math
from collections.abc import Iterable
from itertools import accumulate, pairwise

import pandas as pd
from book_charts import ChartMaker
from book_formats import column_width, figure_format, is_text, number_format, padded
from book_formulas import compile_formula
from book_plan import FIGURES_ROW, TOTALS, Plan
from book_styles import INPUT, Look, Styles
from common import Problem, width_of
from PIL import Image
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_range

#: A sheet with a title is laid out as a page of this many characters across. A character takes 7 pixels.
PAGE, PIXELS = 130, 7
#: Charts go below a table of up to so many rows, and else beside it.
SHORT = 16
GAP = 12
NEGATIVE_BAR = "#F2B8B5"
MOST_CHARACTERS, MOST_COMMENTS = 32_767, 1000


class SheetWriter:
    def __init__(self, book: Workbook, plan: Plan, plans: list[Plan], styles: Styles) -> None:
        self.book, self.plan, self.plans, self.styles, self.spec = book, plan, plans, styles, plan.spec
        self.sheet = book.add_worksheet(plan.name)
        self.codes = {name: number_format(plan, name, plans) for name in plan.table}
        self.is_page = "title" in plan.spec
        self.is_list = not self.is_page or len(plan.table) > SHORT
        self.charts = [*self.spec.items("chart"), *self.spec.items("charts")]
        self.widths = self.measure()

    def measure(self) -> list[float]:
        given = self.plan.by_column("widths", (int, float))
        widths = [float(given.get(name, 0)) or column_width(self.plan, name, code) for name, code in self.codes.items()]
        if not self.is_page:
            return widths
        # Columns of one width look calmest, and put the key figures on an even grid.
        if not given and max(widths) * len(widths) <= PAGE:
            widths = [max(min(PAGE / len(widths), 33), *widths)] * len(widths)
        elif not given and sum(widths) < PAGE:
            widths = [width + (PAGE - sum(widths)) / len(widths) for width in widths]
        least = PAGE * (0.9 if len(self.charts) > 1 else 0.5)
        while sum(widths) < least or len(widths) < len(self.plan.figures):
            widths.append(PAGE / 4)
        return widths

    def look(self, kind: str, *changes: Look) -> Format:
        look = dict(self.styles.looks[kind])
        for change in changes:
            look |= change
        return self.book.add_format(look)

    def write(self) -> None:
        sheet, plan = self.sheet, self.plan
        for column, width in enumerate(self.widths):
            sheet.set_column_pixels(column, column, round(width * PIXELS))
        if self.is_page:
            self.write_heading()
            self.write_figures()
        for column, name in enumerate(plan.table):
            self.write_column(column, name)
        self.set_heights()
        self.mark_values()
        row = plan.last + bool(plan.totals) + 2
        for note in self.spec.items("notes"):
            self.write_across(row, str(note), "remark")
            row += 1
        self.place_charts(row + bool(self.spec.items("notes")))
        if self.is_list:
            sheet.autofilter(plan.top, 0, plan.last, len(self.codes) - 1)
            sheet.freeze_panes(plan.top + 1, 0)
            sheet.repeat_rows(plan.top)
        sheet.hide_gridlines(2 if self.is_page else 1)
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0 if self.is_list else 1)
        sheet.set_footer("&L&A&R&P / &N")
        if self.charts or sum(self.widths) > 100:
            sheet.set_landscape()

    def write_across(self, row: int, text: str, kind: str, last: int | None = None) -> None:
        last = len(self.widths) - 1 if last is None else last
        size = 18 if kind == "title" else 10
        lines = math.ceil(width_of(text) * size / 11 / sum(self.widths[: last + 1])) or 1
        look = self.look(kind, {"text_wrap": True, "font_size": size})
        if last:
            self.sheet.merge_range(row, 0, row, last, "", look)
        self.put(row, 0, text, look)
        self.sheet.set_row(row, lines * size * 1.45 + (14 if kind == "title" else 2))

    def write_heading(self) -> None:
        logo, last = self.styles.brand.logo, len(self.widths) - 1
        self.write_across(0, self.spec.text("title"), "title", last - bool(logo and last))
        self.write_across(1, self.spec.text("subtitle"), "remark")
        self.sheet.set_row(2, 8)
        self.sheet.set_tab_color(f"#{self.styles.brand.accent}")
        if logo and last:
            with Image.open(logo) as picture:
                (width, height), dpi = picture.size, picture.info.get("dpi", (96, 96))[0] or 96
            room = self.widths[-1] * PIXELS - 6
            scale = min(40 / height, room / width)
            sizing = dict.fromkeys(["x_scale", "y_scale"], scale * dpi / 96)
            placing = {"x_offset": room - width * scale, "y_offset": 6, "description": "Logo", "object_position": 2}
            self.sheet.insert_image(0, last, str(logo), sizing | placing)

    def write_figures(self) -> None:
        """Each takes the columns that come nearest to an equal share of the page."""
        plan, row = self.plan, FIGURES_ROW
        edges, cuts = [0, *accumulate(self.widths)], [0]
        for left in reversed(range(len(plan.figures))):
            wanted = edges[-1] * (1 - left / len(plan.figures))
            cuts.append(min((abs(edges[at] - wanted), at) for at in range(cuts[-1] + 1, len(edges) - left))[1])
        for index, (figure, (first, end)) in enumerate(zip(plan.figures, pairwise(cuts), strict=True)):
            label, look = (
                self.look("label"),
                self.look("figure", {"num_format": figure_format(plan, index, self.plans)}),
            )
            if end - first > 1:
                self.sheet.merge_range(row - 1, first, row - 1, end - 1, "", label)
                self.sheet.merge_range(row, first, row, end - 1, "", look)
            self.put(row - 1, first, figure.label, label)
            if figure.formula:
                self.sheet.write_formula(
                    row, first, compile_formula(figure.formula, plan, self.plans, False)(row), look
                )
            else:
                self.put(row, first, figure.value, look)
        for at, height in enumerate((24, 38, 12) if plan.figures else (), row - 1):
            self.sheet.set_row(at, height)

    def put(self, row: int, column: int, value: object, look: Format) -> None:
        """As a value, never as a formula or a link: a cell of somebody's file may start with =."""
        if isinstance(value, datetime.datetime) and value.year < 1900:
            value = value.date().isoformat()
        if isinstance(value, str) and len(value) > MOST_CHARACTERS:
            raise Problem(f"Row {row + 1} has a text of {len(value):,} characters. A cell holds {MOST_CHARACTERS:,}.")
        if isinstance(value, float) and math.isinf(value):
            raise Problem(f"Row {row + 1} has a number that is too large.")
        if isinstance(value, str) and value.startswith("<r>"):
            # The library would take it for its own markup.
            self.sheet.write_rich_string(row, column, "<", "r", value[2:], look)
        elif isinstance(value, str):
            self.sheet.write_string(row, column, value, look)
        else:
            self.sheet.write(row, column, None if pd.isna(value) else value, look)

    def write_column(self, column: int, name: str) -> None:
        plan, code, is_left = self.plan, self.codes[name], is_text(self.plan, name) or not column
        own: Look = {"align": "right", "num_format": padded(code)}
        # Further in, to leave room for the filter's button.
        heading: Look = {"align": "right", "indent": 2 if self.is_list else 1}
        if is_left:
            heading = {"align": "left", "indent": 1}
            own = heading | {"num_format": code, "text_wrap": code == "General"}
        self.put(plan.top, column, name, self.look("header", heading))
        look = self.look("cell", own, INPUT if name in plan.by_column("inputs") else {})
        formula = compile_formula(plan.formulas[name], plan, self.plans) if name in plan.formulas else None
        for row, value in enumerate(plan.table[name].tolist(), plan.top + 1):
            if formula:
                self.sheet.write_formula(row, column, formula(row), look)
            else:
                self.put(row, column, value, look)
        for index in [] if formula else plan.table.attrs.get("errors", {}).get(name, [])[:MOST_COMMENTS]:
            self.sheet.write_comment(plan.top + 1 + index, column, self.styles.error_comment)
        kind, row = plan.totals.get(name), plan.last + 1
        look = self.look("total", own, {"num_format": padded("#,##0")} if kind == "count" else {})
        if formula and kind == "formula":
            self.sheet.write_formula(row, column, formula(row), look)
        elif kind:
            # SUBTOTAL follows the filter.
            cells = xl_range(plan.top + 1, column, plan.last, column)
            self.sheet.write_formula(row, column, f"=SUBTOTAL({TOTALS[kind]},{cells})", look)
        elif plan.totals:
            self.put(row, column, None if column else self.spec.text("total_label", self.styles.total_label), look)

    def height_of(self, cells: Iterable[object]) -> int:
        lines: list[int] = [
            sum(math.ceil(width_of(line) / max(width - 3, 1)) for line in cell.split("\n"))
            for cell, width in zip(cells, self.widths, strict=False)
            if isinstance(cell, str)
        ]
        return min(max([1, *lines]) * 16 + 6, 405)

    def set_heights(self) -> None:
        """Excel fits the rows of a plain sheet by itself."""
        plan = self.plan
        self.sheet.set_row(plan.top, self.height_of(plan.table.columns) + 4)
        for row, cells in enumerate(plan.table.itertuples(index=False) if self.is_page else (), plan.top + 1):
            self.sheet.set_row(row, self.height_of(cells))
        if plan.totals:
            self.sheet.set_row(plan.last + 1, 24)

    def mark_values(self) -> None:
        plan, brand = self.plan, self.styles.brand
        for column in sorted(map(plan.position, plan.by_column("signs"))):
            for test, colour in ((">", brand.positive), ("<", brand.negative)):
                look = self.book.add_format({"font_color": f"#{colour}"})
                rule: Look = {"type": "cell", "criteria": test, "value": 0, "format": look}
                self.sheet.conditional_format(plan.top + 1, column, plan.last + bool(plan.totals), column, rule)
        for column in sorted(map(plan.position, plan.by_column("bars"))):
            rule = {"type": "data_bar", "bar_color": f"#{brand.muted}", "bar_solid": True, "bar_no_border": True}
            # Excel's own is a red in which a minus sign is lost.
            rule["bar_negative_color"] = NEGATIVE_BAR
            self.sheet.conditional_format(plan.top + 1, column, plan.last, column, rule)

    def place_charts(self, below: int) -> None:
        makers = [ChartMaker(spec, self.plan, self.styles, self.codes) for spec in self.charts]
        height = max((maker.height for maker in makers), default=0)
        # A chart of many bars has a scale, which finds no room beside their names in half a page.
        is_wide = any(maker.is_lying and not maker.has_labels for maker in makers)
        across = 1 if self.is_list or is_wide else min(len(makers), 2)
        for index, maker in enumerate(makers):
            width = 660 if self.is_list else (sum(self.widths) * PIXELS + GAP - 4) / across
            chart = maker.make(self.book, width - GAP, height)
            offset = {"x_offset": index % across * width + 1, "y_offset": index // across * (height + GAP)}
            place = (self.plan.top + 1, len(self.widths) + 1) if self.is_list else (below, 0)
            about = {"description": maker.spec.text("title") or None, "object_position": 2}
            self.sheet.insert_chart(*place, chart, offset | about)
