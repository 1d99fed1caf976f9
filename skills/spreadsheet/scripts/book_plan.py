"""Loads the table of each sheet, and settles where it will stand."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from book_options import FIGURE, SHEET, Options
from choices import choose
from common import Problem
from tables import OPTIONS, column_of, read_table, table_options

TOTALS = {"sum": 109, "average": 101, "count": 103, "max": 104, "min": 105, "formula": 0}
MOST_ROWS = 1_048_500
#: Counted from 0, as all rows are here.
FIGURES_ROW = 4


@dataclass
class KeyFigure:
    label: str
    formula: str
    format: str
    value: object


class Plan:
    def __init__(self, name: str, spec: Options, folder: Path) -> None:
        self.name, self.spec, self.source = name, spec, find_source(spec, folder)
        options = table_options(spec.given)
        table = read_table(self.source, totals=False, **options) if self.source else from_rows(spec.items("rows"))
        #: The column of a formula is empty until it has been computed.
        self.table: pd.DataFrame = choose_columns(table, spec.pairs("columns")) if "columns" in spec else table
        if not 0 < len(table) <= MOST_ROWS:
            raise Problem(f"A sheet takes from 1 to {MOST_ROWS:,} rows, and this one has {len(table):,}.")
        self.formulas = spec.pairs("formulas")
        for column in self.formulas:
            self.table[column] = float("nan")
        self.formats, self.totals = self.by_column("formats"), self.read_totals()
        self.figures = [read_figure(Options(figure, FIGURE, "figure")) for figure in spec.items("figures")]
        if "title" not in spec and (needs := spec.given.keys() & {"subtitle", "figures"}):
            raise Problem(f'"{min(needs)}" needs a "title".')
        #: The rows of the header and of the last values.
        self.top = 0 if "title" not in spec else FIGURES_ROW + 2 if self.figures else 3
        self.last = self.top + len(table)

    def position(self, column: object) -> int:
        return int(self.table.columns.get_loc(column_of(self.table, column)))

    def by_column(self, option: str, kind: type | tuple[type, ...] = str) -> dict[str, str]:
        return {column_of(self.table, name): value for name, value in self.spec.pairs(option, kind).items()}

    def read_totals(self) -> dict[str, str]:
        totals = {name: choose(kind or "sum", TOTALS, "total") for name, kind in self.by_column("totals").items()}
        for name, kind in totals.items():
            if kind == "formula" and name not in self.formulas:
                raise Problem(f'"{name}" has no formula to repeat as its total.')
            # Excel would pass over the text, and show a sum that is too small.
            if kind != "count":
                column_of(self.table, name, numeric=True)
        return totals


@contextmanager
def blamed(sheet: str) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise Problem(f'In the sheet "{sheet}": {problem}') from None


def read_plans(specs: list[dict[str, object]], folder: Path) -> list[Plan]:
    plans: list[Plan] = []
    for spec in specs:
        # Excel allows no more.
        name = re.sub(r"[\\/*?:\[\]]", " ", str(spec.get("name", "Data")))[:31].strip("' ") or "Data"
        with blamed(name):
            if any(name.lower() == plan.name.lower() for plan in plans):
                raise Problem('Another sheet has that name. Give each its own "name".')
            plans.append(Plan(name, Options(spec, SHEET, "sheet"), folder))
    return plans


def find_source(spec: Options, folder: Path) -> Path | None:
    if ("data" in spec) == ("rows" in spec):
        raise Problem('A sheet needs either "data", a file, or "rows".')
    if "data" in spec:
        return beside if (beside := folder / spec.text("data")).exists() else Path(spec.text("data"))
    if unused := spec.given.keys() & OPTIONS.keys():
        raise Problem(f'"{min(unused)}" says how to read "data", and this sheet has "rows".')
    return None


def read_figure(spec: Options) -> KeyFigure:
    if "label" not in spec or bool(spec.text("formula")) == ("value" in spec):
        raise Problem('A figure needs a "label", and a "formula" or a "value".')
    return KeyFigure(spec.text("label"), spec.text("formula"), spec.text("format"), spec.given.get("value"))


def from_rows(given: list[object]) -> pd.DataFrame:
    rows = [row if isinstance(row, list) else [] for row in given]
    if not rows or not all(0 < len(row) == len(rows[0]) for row in rows):
        raise Problem('"rows" must be lists of one length, the first of them the header.')
    if any(isinstance(cell, list | dict) for row in rows for cell in row):
        raise Problem('A cell of "rows" must be text, a number, true, false or null.')
    names = [str(name) for name in rows[0]]
    if len(set(names)) < len(names):
        raise Problem("Two columns have the same name.")
    table = pd.DataFrame(rows[1:], columns=names)
    for name, values in table.items():
        if len(values.dropna()) and all(re.fullmatch(r"\d{4}-\d\d-\d\d", str(cell)) for cell in values.dropna()):
            with suppress(ValueError):
                table[name] = pd.to_datetime(values)
    return table


def choose_columns(table: pd.DataFrame, wanted: dict[str, str]) -> pd.DataFrame:
    sources = {name: column_of(table, source or name) for name, source in wanted.items()}
    if not sources:
        raise Problem('"columns" names no column.')
    chosen = pd.DataFrame({name: table[source] for name, source in sources.items()})
    for key, known in table.attrs.items():
        chosen.attrs[key] = {name: known[source] for name, source in sources.items() if source in known}
    return chosen
