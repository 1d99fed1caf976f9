"""The cells of a file, from the same reader that `read_file` uses."""

import csv
import datetime
import io
import os
import pickle
import re
import subprocess
import sys
import threading
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, reduce
from pathlib import Path

from cells import tidy
from common import Problem

# In a sandbox, or else in a checkout.
RUNTIMES = (Path("/perdure/agent"), Path(__file__).resolve().parent.parent.parent / "sandbox-agent/runtime")
ONE_AT_A_TIME = threading.Lock()

type Cell = str | float | datetime.date | None
type Cells = list[Cell]


@dataclass
class Grid:
    #: By line, without the empty ones.
    rows: dict[int, Cells]
    notes: list[str] = field(default_factory=list)
    separator: str | None = None
    #: The range of a workbook's named table.
    area: str | None = None
    formulas: dict[int, dict[int, str]] = field(default_factory=dict)
    hidden: set[int] = field(default_factory=set)
    bold: set[int] = field(default_factory=set)
    struck: set[int] = field(default_factory=set)
    #: By line and column, the merged number that lies over an empty cell.
    covered: dict[tuple[int, int], float] = field(default_factory=dict)
    #: By column, what its format puts before and after a number.
    units: dict[int, tuple[str, str]] = field(default_factory=dict)
    hidden_columns: list[range] = field(default_factory=list)


def filled(row: Cells) -> Cells:
    return [cell for cell in row if cell is not None]


def cell_at(row: Cells, column: int) -> Cell:
    return row[column] if column < len(row) else None


def load_grid(path: str, choice: dict[str, str | None], cells: str | None, separator: str | None) -> Grid:
    """`choice` holds the sheet, the table and the encoding."""
    reply = ask_reader({"path": path, "folder": os.getcwd(), **choice})
    grid = reply if isinstance(reply, Grid) else read_delimited(path, reply, separator)
    if area := cells or grid.area:
        crop(grid, area)
    tidied = ((line, list(map(tidy, row))) for line, row in grid.rows.items())
    grid.rows = {line: row for line, row in tidied if row.count(None) < len(row)}
    if not grid.rows:
        raise Problem(f"{path} is empty{f' in {area}' if area else ''}.")
    return grid


@cache
def reader(owner: int) -> subprocess.Popen[bytes]:
    """One for each process that asks, which ends with it."""
    script = next(filter(Path.exists, RUNTIMES), RUNTIMES[0]) / "convert/table_source.py"
    command = [sys.executable, "-E", "-s", "-B", "-W", "ignore", str(script)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def ask_reader(request: dict[str, str | None]) -> Grid | str:
    """For a text file, it only finds the encoding."""
    with ONE_AT_A_TIME:
        process = reader(os.getpid())
        assert process.stdin and process.stdout
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            reader.cache_clear()
            raise Problem(f"Cannot read {request['path']}: the reader ended, probably for lack of memory.") from None
    if "problem" in reply:
        raise Problem(reply["problem"])
    return Grid(**reply) if "rows" in reply else str(reply["encoding"])


def crop(grid: Grid, area: str) -> None:
    found = re.fullmatch(r"([A-Z]{1,3})(\d*):([A-Z]{1,3})(\d*)", area.upper().replace("$", ""))
    if not found:
        raise Problem(f'"{area}" is no range. Give --cells like A3:F40, or A3:F to read to the end.')
    left, right = (column_number(found[group]) for group in (1, 3))
    lines = range(int(found[2] or 1), int(found[4] or sys.maxsize - 1) + 1)
    grid.rows = {line: [None] * left + row[left : right + 1] for line, row in grid.rows.items() if line in lines}
    grid.covered = {place: value for place, value in grid.covered.items() if left <= place[1] <= right}


def column_number(letters: str) -> int:
    return reduce(lambda number, letter: number * 26 + ord(letter) - 64, letters, 0) - 1


def read_delimited(path: str, encoding: str, separator: str | None) -> Grid:
    try:
        text = Path(path).read_bytes().decode(encoding).removeprefix("\ufeff").rstrip("\x1a")
    except (UnicodeError, LookupError):
        raise Problem(f"The file is not {encoding} text. If it is a table, give --encoding.") from None
    notes = (
        [] if encoding.lower().startswith("utf") else [f"Read as {encoding}. If letters look wrong, give --encoding."]
    )
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        text, separator = text[declared.end() :], separator or declared[1]

    def regularity(mark: str) -> int:
        widths = Counter(len(row) for row in split(text[:100_000], mark).values() if len(row) > 1)
        return max(widths.values(), default=0)

    try:
        # Of equals the first wins, and commas also occur within cells.
        separator = (separator or max("\t;|,", key=regularity)).replace("\\t", "\t")
        rows = split(text, separator)
    except (csv.Error, TypeError) as error:
        raise Problem(
            f"The file cannot be split into cells ({error}). Look for a quote that is never closed."
        ) from None
    # It takes all the lines that follow into one cell.
    last = "".join(map(str, rows[max(rows)][-1:])) if rows else ""
    is_cut = bool(last) and text.endswith(f'"{last}') and text.count('"') % 2 == 1
    if is_cut or (last.endswith(("\n", "\r")) and not text.rstrip().endswith('"')):
        raise Problem(f'The quote before "{last[:30].splitlines()[0]}" is never closed. Mend it in a copy of the file.')
    return Grid(rows, notes, separator)


def split(text: str, separator: str) -> dict[int, Cells]:
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows: dict[int, Cells] = {}
    for row in lines:
        rows[lines.line_num] = list(row)
    return rows
