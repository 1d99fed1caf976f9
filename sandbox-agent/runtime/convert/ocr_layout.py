"""Puts the pieces of text that OCR found in the order in which a person reads them."""

import cmath
import math
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

#: In heights of a line.
PARAGRAPH_GAP = 1.2
CELL_GAP = 0.6
PROSE_WIDTH = 9
LONG_LINE = 8

PROSE_LINES = 5
MOST_TILT_DEGREES = 10


@dataclass(frozen=True)
class Piece:
    text: str
    left: float
    right: float
    middle: float
    height: float


type Row = list[Piece]
type Span = tuple[float, float]


def lay_out(found: list[tuple[list[list[float]], str]]) -> str:
    """Each is given by its corners, clockwise from its top left."""
    lines: list[str] = []
    for block in map(lines_of, blocks_of(rows_of(straightened(found)))):
        # Run together, the cells of one table would stand under the other's headings.
        is_second_table = bool(lines) and lines[-1].startswith("|") and block[0].startswith("|")
        lines += ["", *block] if is_second_table else block
    return "\n".join(lines)


def straightened(found: list[tuple[list[list[float]], str]]) -> list[Piece]:
    """Even a degree of tilt puts a figure beside the label of the next row."""
    boxes = [([complex(x, y) for x, y in corners], text) for corners, text in found]
    back = cmath.rect(1, -tilt_of([corners for corners, _ in boxes]))
    pieces = []
    for corners, text in boxes:
        xs, ys = [(corner * back).real for corner in corners], [(corner * back).imag for corner in corners]
        pieces.append(Piece(text, min(xs), max(xs), sum(ys) / 4, abs(corners[3] - corners[0])))
    return pieces


def tilt_of(boxes: list[list[complex]]) -> float:
    """The angle at which most pieces line up. Only the box of a long one leans with its text."""
    height = median(abs(box[3] - box[0]) for box in boxes)
    leanings = [cmath.phase(box[1] - box[0]) for box in boxes if abs(box[1] - box[0]) > LONG_LINE * height]
    likely, degrees = (median(leanings), 1) if leanings else (0, MOST_TILT_DEGREES)

    def fit(offset: float) -> float:
        back = cmath.rect(1, -likely - math.radians(offset))
        middles = [(sum(box) / 4 * back).imag for box in boxes]
        lefts, rights = ([((box[a] + box[b]) / 2 * back).real for box in boxes] for a, b in ((0, 3), (1, 2)))
        return sum(pairs_in_line(places, height) for places in (middles, lefts, rights)) - abs(offset)

    return likely + math.radians(max((step / 10 for step in range(-10 * degrees, 10 * degrees + 1)), key=fit))


def pairs_in_line(places: list[float], height: float) -> int:
    places = sorted(places)
    return sum(bisect(places, at + near * height) - n for near in (0.1, 0.2, 0.3) for n, at in enumerate(places))


def rows_of(pieces: list[Piece]) -> list[Row]:
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        first = rows[-1][0] if rows else None
        if first and piece.middle - first.middle < min(piece.height, first.height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def spans_of(row: Row) -> list[Span]:
    return merged(
        [(piece.left - piece.height * CELL_GAP / 4, piece.right + piece.height * CELL_GAP / 4) for piece in row]
    )


def merged(spans: list[Span]) -> list[Span]:
    columns: list[Span] = []
    for left, right in sorted(spans):
        if columns and left <= columns[-1][1]:
            columns[-1] = (columns[-1][0], max(right, columns[-1][1]))
        else:
            columns.append((left, right))
    return columns


def overlaps(span: Span, others: list[Span]) -> int:
    return sum(span[0] <= right and left <= span[1] for left, right in others)


def blocks_of(rows: list[Row]) -> Iterator[list[Row]]:
    """Runs of rows that keep to the same columns. An empty one stands between paragraphs."""
    block: list[Row] = []
    columns: list[Span] = []
    for row in rows:
        spans = spans_of(row)
        bridges = any(overlaps(span, columns) > 1 for span in spans) or any(overlaps(one, spans) > 1 for one in columns)
        # A table's rows may stand far apart.
        goes_on = len(columns) > 1 and len(spans) > 1
        is_apart = bool(block) and row[0].middle - block[-1][0].middle > row[0].height * (1 + PARAGRAPH_GAP)
        if bridges or (is_apart and not goes_on):
            yield from [block, []] if is_apart else [block]
            block, columns = [], []
        block.append(row)
        columns = merged(columns + spans)
    yield block


def lines_of(block: list[Row]) -> list[str]:
    if not block:
        return [""]
    columns = merged([span for row in block for span in spans_of(row)])
    cells = [[[piece for piece in row if left <= piece.left <= right] for left, right in columns] for row in block]
    texts = [[" ".join(piece.text for piece in cell) for cell in row] for row in cells]
    if all(is_prose([cell for cell in column if cell]) for column in zip(*cells, strict=True)):
        return [text for column in zip(*texts, strict=True) for text in column if text]
    if all(sum(map(bool, row)) == 1 for row in texts):
        return ["".join(row) for row in texts]
    # With its empty cells, or a figure would move to another column.
    return [f"| {' | '.join(text.replace('|', '\\|') for text in row)} |" for row in texts]


def is_prose(lines: list[Row]) -> bool:
    """Long lines, most of which fill their column."""
    widths = [line[-1].right - line[0].left for line in lines]
    height = median(line[0].height for line in lines)
    return len(lines) >= PROSE_LINES and median(widths) > max(max(widths) * 0.85, height * PROSE_WIDTH)
