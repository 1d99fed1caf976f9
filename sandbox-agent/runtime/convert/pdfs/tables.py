"""Tables, found by their rules or by the gaps between their columns. As plain lines, an empty cell would move every
figure after it under the wrong heading."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from grid import NUMBER, Cell, table

from pdfs.words import Box, Line, bounds, text_of

#: In points.
TOLERANCE = 3
MOST_CROSSINGS = 5000
#: In heights of a line. Justified text stays below it.
COLUMN_GAP = 0.9
LIST_MARK = re.compile(r"[^\w\s]|\(?\w{1,3}[.)]|\d{0,2}(?:\.\d{1,2})+\.?|o|\[symbol\]")


def ruled_tables(lines: list[Line], rules: list[Box]) -> Iterator[tuple[Box, str]]:
    for boxes in grids(rules):
        frame = Box(*(pick(box[side] for box in boxes) for side, pick in enumerate((min, min, max, max))))
        inside = [line for line in lines if any(frame.holds(word.box) for word in line)]
        # Some columns have no rule on their outer side.
        if any(not frame.holds(word.box) for line in inside for word in line):
            continue
        if cells := cells_of(boxes, inside):
            yield frame, table(cells)


def grids(rules: list[Box]) -> list[list[Box]]:
    edges = [edge(rule) for rule in rules if max(rule.width, rule.height) > TOLERANCE]
    if min(sum(one["orientation"] == way for one in edges) for way in "hv") < 3:
        return []
    # Only its geometry is used: its own reading of a page takes twenty times as long as PDFium's.
    from pdfplumber import table as finder

    merged = finder.merge_edges(edges, TOLERANCE, TOLERANCE, TOLERANCE, TOLERANCE)
    upright = sum(one["orientation"] == "v" for one in merged)
    if upright * (len(merged) - upright) > MOST_CROSSINGS:
        return []
    cells = finder.intersections_to_cells(finder.edges_to_intersections(merged, TOLERANCE, TOLERANCE))
    return [[Box(x0, -low, x1, -high) for x0, high, x1, low in found] for found in finder.cells_to_tables(cells)]


def edge(rule: Box) -> dict[str, float | str]:
    x, y = (rule.left + rule.right) / 2, -(rule.bottom + rule.top) / 2
    if rule.width > rule.height:
        return {"orientation": "h", "x0": rule.left, "x1": rule.right, "top": y, "bottom": y, "width": rule.width}
    return {"orientation": "v", "x0": x, "x1": x, "top": -rule.top, "bottom": -rule.bottom, "height": rule.height}


def cells_of(boxes: list[Box], lines: list[Line]) -> list[Cell]:
    """None if the rules do not part the values, or are a chart's."""
    lefts, tops = sorted({box.left for box in boxes}), sorted({-box.top for box in boxes})
    places: dict[tuple[int, int], Cell] = {}
    cells = []
    for box in boxes:
        row, column = bisect_left(tops, -box.top), bisect_left(lefts, box.left)
        cell = Cell("", row, column, bisect_left(tops, -box.bottom) - row, bisect_left(lefts, box.right) - column)
        places |= {(row + down, column + across): cell for down in range(cell.rows) for across in range(cell.columns)}
        cells.append(cell)
    for line in lines:
        shares: dict[int, tuple[Cell, Line]] = {}
        for word in line:
            x, y = (word.box.left + word.box.right) / 2, -(word.box.bottom + word.box.top) / 2
            if not (home := places.get((bisect_right(tops, y) - 1, bisect_right(lefts, x) - 1))):
                return []
            shares.setdefault(id(home), (home, []))[1].append(word)
        for home, words in shares.values():
            home.text += "\n".join(map(text_of, split(words))) + "\n"
    is_crowded = any(sum(bool(NUMBER.fullmatch(line)) for line in cell.text.split("\n")) > 1 for cell in cells)
    is_filled = sum(bool(cell.text) for cell in cells) >= len(cells) / 4
    return cells if len(lefts) > 1 and len(tops) > 1 and is_filled and not is_crowded else []


def split(line: Line) -> list[Line]:
    """Where a gap is too wide to be a space."""
    if any(word.is_field for word in line):
        return [line]
    pieces = [[line[0]]]
    for last, word in pairwise(line):
        is_marked = last is line[0] and LIST_MARK.fullmatch(last.text) and last.box.gap_to(word.box) < 30
        is_marked = is_marked and not NUMBER.fullmatch(word.text)
        if last.box.gap_to(word.box) > COLUMN_GAP * max(last.box.height, word.box.height) and not is_marked:
            pieces.append([])
        pieces[-1].append(word)
    return pieces


def lines_text(lines: list[Line]) -> str:
    rows = list(map(split, lines))
    text, start = "", 0
    while start < len(rows):
        end = start + 1
        while len(rows[start]) > 1 and end < len(rows) and belongs(rows, lines, end):
            end += 1
        block = rows[start:end]
        if len(block) > 1 and (cells := aligned_cells(block)):
            text += f"\n{table(cells)}\n"
        else:
            text += "".join("\t".join(map(text_of, row)) + "\n" for row in block)
        start = end
    return text


def belongs(rows: list[list[Line]], lines: list[Line], index: int) -> bool:
    """A row, or a short line between two rows, such as a label without figures."""
    box, last = bounds(lines[index]), bounds(lines[index - 1])
    if not -box.height < last.bottom - box.top < 2.5 * box.height:
        return False
    is_between = len(rows[index - 1]) > 1 and index + 1 < len(rows) and len(rows[index + 1]) > 1
    return len(rows[index]) > 1 or (is_between and box.width < last.width / 2)


def by_column(words: Line, columns: list[Box]) -> list[Line]:
    """Parts neighbours that stand too close for `split`, where other rows show that they are in two columns."""
    parts = [[words[0]]]
    for last, word in pairwise(words):
        before, after = ({column for column in columns if column.gap_to(one.box) < 0} for one in (last, word))
        are_figures = NUMBER.fullmatch(last.text) and NUMBER.fullmatch(word.text)
        if (
            before
            and after
            and not before & after
            and (are_figures or last.box.gap_to(word.box) > word.box.height / 2.5)
        ):
            parts.append([])
        parts[-1].append(word)
    return parts


def aligned_cells(rows: list[list[Line]]) -> list[Cell]:
    """The fullest rows set the columns, so that a heading over two does not join them."""
    columns: list[Box] = []
    for row in sorted(rows, key=len, reverse=True):
        for box in map(bounds, row):
            touched = [index for index, column in enumerate(columns) if column.gap_to(box) < 0]
            if not touched:
                columns.append(box)
            elif len(touched) == 1:
                columns[touched[0]] = columns[touched[0]].joined(box)
    columns.sort()
    cells: list[Cell] = []
    for number, row in enumerate(rows):
        taken: set[int] = set()
        for words in (part for piece in row for part in by_column(piece, columns)):
            box = bounds(words)
            touched = [index for index, column in enumerate(columns) if column.gap_to(box) < 0]
            if not touched or taken.intersection(touched):
                return []
            taken.update(touched)
            cells.append(Cell(text_of(words), number, touched[0], columns=len(touched) if number == 0 else 1))
    return cells if len(columns) <= 2 * max(map(len, rows)) else []
