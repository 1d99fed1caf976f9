"""Finds the rows that name a table's columns."""

import re
from collections import Counter
from itertools import islice

from cells import is_date, is_error, is_number
from common import Problem
from table_grid import Cells, Grid, cell_at, filled

MOST_ROWS = 4


def has_values(row: Cells) -> bool:
    """A year can name a column."""
    values = (cell for cell in filled(row) if is_number(cell) or is_date(cell) or is_error(cell))
    return any(not re.fullmatch(r"(19|20)\d\d", str(cell)) for cell in values)


def header_lines(grid: Grid, given: object) -> list[int]:
    if given is None:
        return extend(grid, find_header(grid.rows))
    found = re.fullmatch(r"(\d+)(?:-(\d+))?", str(given))
    if not found:
        raise Problem(f'"{given}" is no line. Give --header like 3, or 3-4 for several lines, or 0 for none.')
    lines = [line for line in grid.rows if int(found[1]) <= line <= int(found[2] or found[1])]
    if not lines and int(found[1]):
        raise Problem(f"Line {given} is empty, so it cannot name the columns.")
    return lines


def find_header(rows: dict[int, Cells]) -> int:
    """The first row of names that is about as wide as the table. Titles above it are narrower."""
    start = list(rows.items())[:50]
    widths = Counter(len(filled(row)) for _, row in start)
    # One row that is wider than all others is more likely broken than the measure of the table.
    width = max([size for size, count in widths.items() if count > 1 and size > 1] or widths)
    for line, row in start:
        names, below = filled(row), rows.get(line + 1, [])
        # A header may leave a column unnamed, but then the data follows at once.
        is_wide = len(names) >= width or (len(row) >= width and len(names) >= width / 2 and has_values(below))
        is_wide = is_wide and (len(names) > 1 or width == 1 or row[0] is None)
        is_title = len(names) > 1 and len(set(names)) == 1
        if is_wide and names_columns(row, below) and not is_title and not str(names[0]).startswith("# "):
            return line
        if len(names) == width > 2 and has_values(row):
            break
    raise Problem(
        "Ambiguous: no line clearly names the columns. Give --header with its number, or --header 0 for none."
    )


def names_columns(row: Cells, below: Cells) -> bool:
    """Dates do too, where figures stand under them."""
    return not has_values(
        [cell for at, cell in enumerate(row) if not (is_date(cell) and is_number(cell_at(below, at)))]
    )


def extend(grid: Grid, line: int) -> list[int]:
    """A header goes on above or below while it leaves columns unnamed, or names two alike."""
    lines = [line]
    while len(lines) < MOST_ROWS:
        above, below = (row_at(grid, at) for at in (lines[0] - 1, lines[-1] + 1))
        if below and names_columns(below, grid.rows.get(lines[-1] + 2, [])) and completes(grid, lines, lines[-1] + 1):
            lines.append(lines[-1] + 1)
        elif above and groups_columns(above, row_at(grid, lines[0])) and completes(grid, lines, lines[0] - 1):
            lines.insert(0, lines[0] - 1)
        else:
            break
    return lines


def groups_columns(above: Cells, header: Cells) -> bool:
    """Unlike a title, which starts at the left, and stands over the first column alone."""
    first = next(at for at, cell in enumerate(header) if cell is not None)
    is_label = len(filled(above)) == 2 and filled(above) == above[:2] and first == 0
    return bool(filled(above[first + 1 :]) or filled(above[:first])) and not is_label


def completes(grid: Grid, lines: list[int], other: int) -> bool:
    data = list(islice((row for line, row in grid.rows.items() if line > max(*lines, other)), 20))
    figures = {at for row in data for at, cell in enumerate(row) if has_values([cell])}
    used = {at for row in data for at, cell in enumerate(row) if cell is not None}

    def distinct(chosen: list[int]) -> int:
        return len({name for at, name in enumerate(column_names(grid, chosen)) if name and at in used})

    # A row of data has no words above figures.
    is_data = other > lines[-1] and not any(cell_at(grid.rows[other], at) is not None for at in figures)
    return not is_data and distinct(sorted([*lines, other])) > distinct(lines)


def row_at(grid: Grid, line: int) -> Cells:
    """With a merged year repeated, as merged text is."""
    row = list(grid.rows.get(line, []))
    while (line, len(row)) in grid.covered:
        row.append(None)
    return [grid.covered.get((line, at), cell) for at, cell in enumerate(row)]


def column_names(grid: Grid, lines: list[int]) -> list[str]:
    rows = [row_at(grid, line) for line in lines]
    width = max(map(len, rows), default=0)
    rows = [row + [None] * (width - len(row)) for row in rows]
    # Saved as CSV, a merged name is only over the first of its columns.
    for depth, row in enumerate(rows[:-1]):
        for at in range(1, width):
            is_new_group = any(upper[at] != upper[at - 1] for upper in rows[:depth])
            if row[at] is None and not is_new_group and rows[-1][at] is not None and rows[-1][at - 1] is not None:
                row[at] = row[at - 1]
    columns = ([" ".join(str(cell).split()) for cell in filled(list(column))] for column in zip(*rows, strict=True))
    return [" / ".join(dict.fromkeys(words)) for words in columns]


def holds_units(row: Cells, below: Cells) -> bool:
    """Such as `kg` or `€`, above figures and nowhere else."""
    pairs = [(cell, figure) for cell, figure in zip(row, below, strict=False) if cell is not None]
    is_unit = (not (has_values([cell]) or is_number(cell)) and has_values([figure]) for cell, figure in pairs)
    return bool(pairs) and all(is_unit)
