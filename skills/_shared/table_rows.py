"""Tells a table's own rows from titles, headings, totals and remarks."""

import re
import shlex
from collections import defaultdict

from cells import is_number
from common import Problem
from table_columns import list_lines
from table_grid import Cells, Grid, filled
from table_header import has_values, holds_units
from totals import judge

HEADING = "a heading"
#: With more of one kind, lines are named by their numbers alone.
MOST_QUOTED = 12


def parse_lines(given: object, option: str, rows: dict[int, Cells]) -> set[int]:
    """A label stands for all the lines that have it."""
    text, lines, last = "" if given is None else str(given), set[int](), max(rows)
    parts = map(str, given) if isinstance(given, list | tuple) else re.split(r",|(?<=\d) +(?=\d)", text)
    for part in filter(None, map(str.strip, parts)):
        found = re.fullmatch(r"(\d+)(?:-(\d+))?", part)
        if found and int(found[1]) <= last:
            lines.update(range(int(found[1]), min(int(found[2] or found[1]), last) + 1))
        elif labelled := {line for line, row in rows.items() if part in row}:
            lines |= labelled
        else:
            raise Problem(f'"{part}" is no line or label of the table. Give --{option} like 7,12,20-25 or World.')
    return lines


def name_lines(grid: Grid, lines: set[int]) -> str:
    """Many lines are named by the labels that only they have."""
    places = defaultdict(set)
    for line, row in grid.rows.items() if len(lines) > MOST_QUOTED else ():
        for cell in row:
            if isinstance(cell, str):
                places[cell].add(line)
    labels, left = [], set(lines)
    for label, own in places.items():
        if len(own & left) > 2 and own <= lines and not re.search(r",|^[-\d]|\d +\d|\n", label):
            labels.append(label)
            left -= own
    return shlex.quote(",".join([*labels, *map(str, sorted(left))]))


def find_clutter(grid: Grid, header: list[int], width: int) -> dict[int, str]:
    """By line, why it is no row of the table."""
    rows, last = grid.rows, max(header, default=0)
    body = {line: row for line, row in rows.items() if line > last}
    clutter = {line: "above the header" for line in rows if line < min(header, default=0)}
    if header and holds_units(*(rows.get(last + below, []) for below in (1, 2))):
        clutter[last + 1] = "units"
    texts = {line for line, row in body.items() if is_lone_text(row)} if width > 1 else set()
    remarks: list[int] = []
    for line in reversed(body):
        if line not in texts:
            # Of two columns, a label with no value is a row unless a gap sets it apart.
            is_apart = width > 2 or (remarks and remarks[-1] > line + 1)
            clutter |= dict.fromkeys(remarks if is_apart else [], "a remark below the table")
            break
        remarks.append(line)
    headings = texts - clutter.keys()
    if width > 2 and len(headings) > 1 and next(line for line in body if line not in clutter) in headings:
        clutter |= dict.fromkeys(headings, HEADING)
    names = [trimmed(rows[line]) for line in header]
    return clutter | {line: "the header again" for line, row in body.items() if trimmed(row) in names}


def is_lone_text(row: Cells) -> bool:
    return len(row) - row.count(None) == 1 and not has_values(row) and not is_number(filled(row)[0])


def trimmed(row: Cells) -> Cells:
    return row if row[-1] is not None else row[: max(at for at, cell in enumerate(row) if cell is not None) + 1]


def find_totals(
    grid: Grid, body: dict[int, Cells], names: list[str], mark: str, keep: set[int], skip: set[int]
) -> dict[int, str]:
    # What is skipped still takes part in the arithmetic, so that skipping one row does not put the totals in doubt.
    verdict = judge(grid, body, names, mark, keep)
    doubts = {line: why for line, why in sorted(verdict.doubts.items()) if line not in skip | keep}
    if doubts:
        listed = [f"Line {line} ({quote(grid, line)}): {why}." for line, why in list(doubts.items())[:MOST_QUOTED]]
        listed += [f"And {len(doubts) - MOST_QUOTED:,} more."] * (len(doubts) > MOST_QUOTED)
        lines = name_lines(grid, set(doubts))
        ways = f"Give --skip {lines} to leave out, or --keep {lines} to count. A line can go to either."
        raise Problem("\n".join(["Ambiguous: a sum would be wrong if these are totals or summaries.", *listed, ways]))
    grid.notes += verdict.notes[:MOST_QUOTED]
    return verdict.totals


def quote(grid: Grid, line: int) -> str:
    cells = (f"{cell:.12g}" if isinstance(cell, float) else str(cell) for cell in filled(grid.rows[line]))
    return " ".join(" ".join(cells).split())[:80]


def tell_left_out(grid: Grid, left_out: dict[int, str]) -> None:
    kinds = defaultdict(list)
    for line, why in sorted(left_out.items()):
        kinds[why].append(line)
    for why, lines in kinds.items():
        if len(lines) > MOST_QUOTED:
            grid.notes.append(
                f"Left out {len(lines):,} lines ({why}), such as {quote(grid, lines[0])}: {list_lines(lines)}."
            )
        else:
            grid.notes += [f"Left out line {line} ({why}): {quote(grid, line)}" for line in lines]
