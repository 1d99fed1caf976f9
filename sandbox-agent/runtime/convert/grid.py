"""A table in Markdown, where each value stands under its whole heading and beside its own label."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

NUMBER = re.compile(r"[^\w]{0,4}(?:[A-Z]{3} ?)?\d[\d.,'’ ]*(?:[^\d\s]{1,3}\)?)?")
YEAR = re.compile(r"(?:19|20)\d\d\D?")
#: With only a space between them, 100 above 250 would read as 100 250.
STACKED = re.compile(r"(?<=\d)[ \t]{0,20}\n\s{0,40}(?=\d)")
MERGED = "(merged)"
LONGEST_REPEATED = 200
MOST_HEADER_ROWS = 4
WIDEST_SPAN = 1000


@dataclass
class Cell:
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1


type Row = list[Cell | None]


def plain_table(rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(" ".join(text.split()).replace("|", "\\|") for text in row) + " |\n" for row in rows]
    if lines:
        lines.insert(1, "|" + " --- |" * lines[0].count(" |") + "\n")
    return "".join(lines)


def table(cells: list[Cell], header_rows: int = 0) -> str:
    """`header_rows` is what the file declares. Merged headings tell of more."""
    rows = lay_out(cells)
    titles = ""
    while len(rows) > 1 and is_banner(rows[0]):
        titles += f"{text_of(rows.pop(0)[0])}\n"
        header_rows -= 1
    if not rows:
        return titles
    depth = header_rows if 1 < header_rows < len(rows) and header_rows <= MOST_HEADER_ROWS else header_depth(rows)
    columns = zip(*rows[:depth], strict=True)
    header = [" / ".join(dict.fromkeys(filter(None, map(text_of, column)))) for column in columns]
    seen = {id(cell) for row in rows[:depth] for cell in row}
    return titles + plain_table([header, *(body_row(row, seen) for row in rows[depth:])])


def lay_out(cells: list[Cell]) -> list[Row]:
    height = max((cell.row + 1 for cell in cells), default=0)
    width = max((cell.column + min(cell.columns, WIDEST_SPAN) for cell in cells), default=0)
    rows: list[Row] = [[None] * width for _ in range(height)]
    for cell in cells:
        columns = min(cell.columns, WIDEST_SPAN)
        for row in rows[cell.row : cell.row + cell.rows]:
            row[cell.column : cell.column + columns] = [cell] * columns
    return [row for row in rows if any(row)]


def text_of(cell: Cell | None) -> str:
    return " ".join(STACKED.sub("; ", cell.text).split()) if cell else ""


def is_banner(row: Row) -> bool:
    return len(row) > 1 and row[0] is not None and row[0] is row[-1]


def header_depth(rows: list[Row]) -> int:
    depth = 1
    while depth < min(MOST_HEADER_ROWS, len(rows) - 1):
        pairs = list(zip(rows[depth - 1], rows[depth], strict=True))
        is_divided = any(above and below and above.columns > below.columns for above, below in pairs)
        texts = [text_of(below) for above, below in pairs if below is not above]
        has_figures = any(NUMBER.fullmatch(text) and not YEAR.fullmatch(text) for text in texts)
        corner, label = pairs[0]
        # Under a heading that is not divided, a second text is a value.
        has_values = any(
            a and b and a is not b and a.columns <= b.columns and text_of(a) and text_of(b) for a, b in pairs
        )
        if not is_divided or has_values or (has_figures and corner is not label and text_of(label)):
            break
        depth += 1
    return depth


def body_row(row: Row, seen: set[int]) -> list[str]:
    """A merged label is repeated. A merged figure is not, since it would count twice in a sum."""
    if is_banner(row):
        return [text_of(row[0])] + [""] * (len(row) - 1)
    texts = []
    for index, cell in enumerate(row):
        text = text_of(cell)
        if text and id(cell) in seen:
            is_figure = NUMBER.fullmatch(text) and not (index == 0 and YEAR.fullmatch(text))
            text = MERGED if is_figure or len(text) > LONGEST_REPEATED else text
        seen.add(id(cell))
        texts.append(text)
    return texts
