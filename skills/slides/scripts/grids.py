"""The layouts that are made of a table: a table itself, an agenda and a decision."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from canvas import Canvas, TooLong
from drawingml import EMU, element, emu
from geometry import Box
from outline import Cells, Table
from paragraphs import Paragraph, Span, plain
from typesetting import Setting

FIGURE = re.compile(r"[-+−±(]?[$€£¥￥]?[-−]?\d[\d.,' ]*(%|[kKmMB×x€]|bn|pp|pts?|[万亿]?元?|个百分点)\)?|[-–—]?|n/a")
TOTAL = re.compile(r"(grand )?total|合计|总计", re.I)
NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
ALIGNS = {"left": "l", "center": "ctr", "right": "r"}
SIDE, ABOVE = 10, 3
MOST_ROWS = 14


@dataclass
class Grid:
    cells: list[list[Setting]]
    widths: list[float]
    heights: list[float]
    # What each column has over, of the width that its texts need.
    spare: float

    @property
    def wraps(self) -> bool:
        sized = (pair for row in self.cells for pair in zip(row, self.widths, strict=True))
        return any(len(cell.lines(cell.paragraphs[0], width - 2 * SIDE + 1)) > 1 for cell, width in sized)


def measure(canvas: Canvas, rows: list[list[Paragraph]], width: float, size: float, stretch: int | None) -> Grid | None:
    """None if a word or a figure would be broken. Spare width goes to the column `stretch`, or to all."""
    cells = [[canvas.setting([cell], size) for cell in row] for row in rows]
    least, wanted = [], []
    for column in zip(*cells, strict=True):
        texts = [(one.font_of(one.paragraphs[0]), one.paragraphs[0].text) for one in column]
        whole = (font.width(text) if FIGURE.fullmatch(text) else font.longest_word(text) for font, text in texts)
        least.append(min(max(whole), width / 2) + 2 * SIDE + 2)
        wanted.append(max(font.width(line) for font, text in texts for line in text.split("\n")) + 2 * SIDE + 2)
    if sum(least) > width:
        return None
    # Narrow columns get all that they want first, so that only long texts wrap.
    widths = list(least)
    for done, index in enumerate(sorted(range(len(least)), key=lambda at: wanted[at] - least[at])):
        widths[index] += min(wanted[index] - least[index], (width - sum(widths)) / (len(least) - done))
    spare = width - sum(widths)
    widths = [own + spare * (1 / len(widths) if stretch is None else at == stretch) for at, own in enumerate(widths)]
    heights = [
        max(one.height(own - 2 * SIDE) for one, own in zip(row, widths, strict=True)) + 2 * ABOVE for row in cells
    ]
    return Grid(cells, widths, heights, spare / len(widths) if stretch is None else 0)


def fit_grid(
    canvas: Canvas, rows: list[list[Paragraph]], box: Box, sizes: list[float], stretch: int | None = None
) -> Grid:
    grids = [grid for size in sizes if (grid := measure(canvas, rows, box.width, size, stretch))]
    # Rows of one line, and then rows with some air, read better than larger letters.
    unwrapped = [grid for grid in grids[:6] if not grid.wraps]
    for air, tried in ((0.6, unwrapped), (0.6, grids), (0, grids)):
        for grid in tried:
            if sum(grid.heights) + len(rows) * air * grid.cells[0][0].size <= box.height:
                return grid
    raise TooLong([cell for row in rows for cell in row])


def add_grid(canvas: Canvas, grid: Grid, box: Box, air: float, aligns: list[str], fills: dict[int, str]) -> Any:
    extra = min((box.height - sum(grid.heights)) / len(grid.heights), air * canvas.zoom)
    frame = canvas.slide.shapes.add_table(len(grid.cells), len(grid.widths), *emu(box))
    table = frame.table
    table._tbl.tblPr[0].text, table.horz_banding, table.first_row = NO_STYLE, False, fills.get(0) == "strong"
    for column, width in zip(table.columns, grid.widths, strict=True):
        column.width = round(width * EMU)
    # Words that follow figures would otherwise run into them.
    lefts = [SIDE + int(min(grid.spare, 28)) * (pair == ("r", "l")) for pair in pairwise(["", *aligns])]
    rule = f'<a:lnB w="9525">{canvas.palette["rule"].fill()}</a:lnB>'
    for index, (row, settings) in enumerate(zip(table.rows, grid.cells, strict=True)):
        row.height = round((grid.heights[index] + extra) * EMU)
        for cell, setting, align, left in zip(row.cells, settings, aligns, lefts, strict=True):
            setting.write(
                cell.text_frame, canvas.palette, canvas.language, align, canvas.palette.on(fills.get(index, "paper"))
            )
            properties = cell._tc.get_or_add_tcPr()
            margins = {"marL": left, "marR": SIDE, "marT": ABOVE, "marB": ABOVE}
            properties.attrib.update({"anchor": "ctr", **{side: str(points * EMU) for side, points in margins.items()}})
            properties.extend(element(f'<a:ln{side} w="0"><a:noFill/></a:ln{side}>') for side in "LR")
            properties.append(element(rule.replace("lnB", "lnT") if index else '<a:lnT w="0"><a:noFill/></a:lnT>'))
            properties.append(element(rule))
            properties.append(element(canvas.palette[fills[index]].fill() if index in fills else "<a:noFill/>"))
    return frame


def is_total(row: Cells) -> bool:
    return bool(TOTAL.fullmatch(plain(row[0])))


def paragraphs_of(rows: list[Cells]) -> list[list[Paragraph]]:
    return [[Paragraph(cell, bold=not index or is_total(row)) for cell in row] for index, row in enumerate(rows)]


def draw_table(canvas: Canvas, table: Table, box: Box) -> Table | None:
    """Gives the rows that are left for a further slide."""
    header, *body = table.rows
    figures = [at > 0 and all(FIGURE.fullmatch(plain(row[at])) for row in body) for at in range(len(header))]
    aligns = [ALIGNS.get(given, "r" if right else "l") for given, right in zip(table.aligns, figures, strict=True)]
    if not measure(canvas, paragraphs_of([header, *body[:MOST_ROWS]]), box.width, canvas.sizes(11, 11)[0], None):
        raise TooLong([Paragraph([Span(" | ".join(map(plain, header)))])])
    for most in range(min(len(body), MOST_ROWS) or 1, 0, -1):
        # The same number on each slide, so that the last is not left with one row.
        count = math.ceil(len(body) / math.ceil(len(body) / most)) if body else 0
        try:
            grid = fit_grid(canvas, paragraphs_of([header, *body[:count]]), box, canvas.sizes(20, 11))
        except TooLong:
            if most == 1:
                raise
            continue
        break
    # A row whose label is bold is the one to look at.
    fills = {at: "tint" for at, row in enumerate(body[:count], 1) if row[0] and all(span.bold for span in row[0])}
    fills = {} if len(fills) == count else fills
    fills |= {0: "strong"} | {at: "wash" for at, row in enumerate(body[:count], 1) if is_total(row)}
    canvas.adopt(add_grid(canvas, grid, box, 44, aligns, fills))
    return Table([header, *body[count:]], aligns=table.aligns) if body[count:] else None


def draw_agenda(canvas: Canvas, rows: list[Cells], box: Box) -> None:
    lines = [
        [
            Paragraph([Span(f"{number:02}")], bold=True, colour="accent", in_heading_font=True),
            Paragraph(name, in_heading_font=True),
            *[Paragraph(detail, scale=0.75, colour="soft")] * any(other for _, other in rows),
        ]
        for number, (name, detail) in enumerate(rows, 1)
    ]
    grid = fit_grid(canvas, lines, box, canvas.sizes(26, 14), stretch=1)
    if len(grid.widths) == 3 and grid.widths[1] > box.width / 2:
        # The details start at the middle, not at the far edge.
        needed = max(row[1].font_of(row[1].paragraphs[0]).width(row[1].paragraphs[0].text) for row in grid.cells)
        moved = max(grid.widths[1] - max(needed + 4 * SIDE, box.width * 0.4), 0)
        grid.widths[1:] = grid.widths[1] - moved, grid.widths[2] + moved
    canvas.adopt(add_grid(canvas, grid, box, 64, ["l"] * len(grid.widths), {}))


def as_points(text: list[Paragraph]) -> list[Cells]:
    """The lead and the rest of each bullet, if there are a few and all are as in **Lead:** rest."""
    rows = []
    for paragraph in text:
        lead, *rest = paragraph.spans
        if paragraph.kind != "bullet" or paragraph.level or not lead.bold or not plain(rest).strip(" :："):
            return []
        if not {lead.text[-1], rest[0].text[:1]} & {":", "："}:
            return []
        rest[0] = replace(rest[0], text=rest[0].text.lstrip(" :："))
        rows.append([[replace(lead, text=lead.text.rstrip(":："))], rest])
    return rows if 2 <= len(rows) <= 6 and all(len(paragraph.text) <= 200 for paragraph in text) else []


def draw_points(canvas: Canvas, rows: list[Cells], box: Box) -> None:
    lines = [
        [Paragraph(lead, scale=1.1, colour="accent", in_heading_font=True), Paragraph(rest)] for lead, rest in rows
    ]
    grid = fit_grid(canvas, lines, box.inset(right=box.width * 0.04), canvas.sizes(22, 12), stretch=1)
    grid.widths[0] += box.width * 0.04
    canvas.adopt(add_grid(canvas, grid, box, 90, ["l", "l"], {}))


def draw_decision(canvas: Canvas, rows: list[Cells], box: Box, has_reasons: bool) -> Box:
    """Gives the room that is left for the reasons."""
    zoom, margin = canvas.zoom, 28 * canvas.zoom
    panel = box._replace(width=box.width * 0.44) if rows[1:] or has_reasons else box
    ask = Paragraph(rows[0][0], bold=True, in_heading_font=True)
    [setting] = canvas.fit([[ask]], panel.padded(margin), canvas.sizes(30, 16))
    canvas.panel(panel, setting.phrased(panel.width - 2 * margin), "strong", margin, "ctr")
    side = box.inset(left=panel.width + margin)
    if not rows[1:]:
        return side
    room = side.inset(top=side.height - min(len(rows[1:]) * 44 * zoom, side.height / 2)) if has_reasons else side
    lines = [[Paragraph(label, colour="soft"), Paragraph(value, bold=True)] for label, value in rows[1:]]
    grid = fit_grid(canvas, lines, room, canvas.sizes(18 if has_reasons else 22, 12), stretch=1)
    add_grid(canvas, grid, room, room.height, ["l", "l"], dict.fromkeys(range(len(lines)), "wash"))
    return side.inset(bottom=room.height + 12 * zoom)
