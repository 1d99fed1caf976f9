"""Reads a table as people save it. Where it could be read in two ways, it says so instead of guessing."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd
from cells import type_columns
from common import Problem
from table_columns import Column, fill_down, fill_merged_numbers, find_unfilled, list_lines, take_errors, unify_labels
from table_grid import Cells, Grid, cell_at, filled, load_grid
from table_header import column_names, header_lines
from table_rows import HEADING, find_clutter, find_totals, parse_lines, tell_left_out


class Option(TypedDict, total=False):
    help: str
    action: str
    choices: list[str]


OPTIONS: dict[str, Option] = {
    "sheet": {"help": "of a workbook"},
    "table": {"help": "the name of a workbook's table, or the number of a document's"},
    "cells": {"help": "the range that holds the table, such as A3:F40"},
    "header": {"help": "the line that names the columns, or lines such as 3-4; 0 if none does"},
    "skip": {"help": "lines to leave out, such as 7,12,20-25, or a label that they have"},
    "keep": {"help": "lines or labels to count, though they look like totals"},
    "fill": {"action": "append", "help": "a column whose empty cells mean the same as the one above, or none"},
    "hidden": {"choices": ["keep", "skip"], "help": "rows that are hidden or filtered out; kept unless told"},
    "labels": {"choices": ["alike", "exact"], "help": "exact keeps apart labels that differ in case or spacing"},
    "decimal": {"choices": [".", ","]},
    "dates": {"choices": ["dmy", "mdy"]},
    "encoding": {},
    "separator": {},
}


def add_table_options(parser: ArgumentParser) -> None:
    for name, settings in OPTIONS.items():
        parser.add_argument(f"--{name}", **settings)


def table_options(given: Mapping[str, object]) -> dict[str, object]:
    return {name: given.get(name) for name in OPTIONS}


def read_table(
    path: str | Path, sheet: object = None, header: object = None, *, totals: bool = False, **options: object
) -> pd.DataFrame:
    """A DataFrame of numbers, dates and text. Whatever was left out or assumed is told on standard error.

    Its `attrs` give, by column, the `units` of number formats, the rows that held `errors`, and what is `unfilled`.
    With `totals`, the rows that sum up others stay, for a caller that adds nothing up.
    """
    check_options(options)
    texts = {name: str(value) for name, value in {**options, "sheet": sheet}.items() if value is not None}
    choice = {name: texts.get(name) for name in ("sheet", "table", "encoding")}
    grid = load_grid(str(path), choice, texts.get("cells"), texts.get("separator"))
    lines = header_lines(grid, header)
    names = name_columns(grid, lines)
    body, headings = choose_rows(grid, lines, names, options, totals)
    columns = {name: {line: cell_at(row, at) for line, row in body.items()} for at, name in enumerate(names) if name}
    errors = {name: take_errors(name, cells, grid.notes) for name, cells in columns.items()}
    if headings:
        columns = add_sections(grid, columns, headings)
    mend_columns(grid, columns, names, options)
    unfilled = [] if options.get("fill") else find_unfilled(columns, grid.notes)
    table = pd.DataFrame(
        type_columns(columns, options.get("decimal"), options.get("dates"), grid.separator, grid.notes)
    )
    table.attrs["errors"] = {
        name: [at for at, line in enumerate(body) if line in bad] for name, bad in errors.items() if bad
    }
    table.attrs["units"] = {name: grid.units[at] for at, name in enumerate(names) if at in grid.units}
    table.attrs["unfilled"] = dict.fromkeys(unfilled, True)
    tell_total_columns(table, grid.notes)
    for note in grid.notes:
        print(f"Note: {note}", file=sys.stderr)
    return table


def check_options(options: Mapping[str, object]) -> None:
    for name, value in options.items():
        if name not in OPTIONS:
            raise Problem(f'There is no option "{name}". There are: {", ".join(OPTIONS)}.')
        if value is not None and value not in OPTIONS[name].get("choices", [value]):
            raise Problem(f'"{name}" is {" or ".join(map(repr, OPTIONS[name]["choices"]))}, not {value!r}.')


def column_of(table: pd.DataFrame, name: object, numeric: bool = False) -> str:
    found = find_name(table, name)
    if numeric and not pd.api.types.is_numeric_dtype(table[found]):
        raise Problem(f'"{name}" does not hold only numbers. Mend it in a copy of the file, or give --cells.')
    return found


def find_name(names: Iterable[str], wanted: object) -> str:
    """Under a header of several rows, a column also answers to its last name, unless another has that too."""

    def loose(name: object) -> str:
        return " ".join(str(name).casefold().replace("/", " ").split())

    names = list(names)
    found = [name for name in names if name == wanted] or [name for name in names if loose(name) == loose(wanted)]
    found = found or [name for name in names if loose(name.rpartition(" / ")[2]) == loose(wanted)]
    if len(found) != 1:
        raise Problem(
            f'There is {"more than one" if found else "no"} column "{wanted}". There are: {", ".join(found or names)}.'
        )
    return found[0]


def name_columns(grid: Grid, header: list[int]) -> list[str]:
    """A column that is empty throughout has no name."""
    given, last, names = column_names(grid, header), max(header, default=0), list[str]()
    used = {at for line, row in grid.rows.items() if line > last for at, cell in enumerate(row) if cell is not None}
    for at in range(max(len(given), max(used, default=0) + 1)):
        name = "".join(given[at : at + 1]) or (f"column {at + 1}" if at in used else "")
        names.append(f"{name} ({at + 1})" if name and name in names else name)
    if len(set(filter(None, given))) < len(list(filter(None, given))):
        grid.notes.append("Some columns have the same name. If tables stand side by side, give --cells for one.")
    return names


def choose_rows(
    grid: Grid, header: list[int], names: list[str], options: Mapping[str, object], totals: bool
) -> tuple[dict[int, Cells], list[int]]:
    keep, skip = (parse_lines(options.get(name), name, grid.rows) for name in ("keep", "skip"))
    clutter = find_clutter(grid, header, len(list(filter(None, names))))
    left_out = {line: why for line, why in clutter.items() if line not in keep}
    body = {line: row for line, row in grid.rows.items() if line > max(header, default=0) and line not in left_out}
    if header and grid.separator:
        width = max(len(grid.rows[line]) for line in header)
        if wide := next((line for line, row in body.items() if filled(row[width:]) and line not in skip), None):
            raise Problem(
                f"Line {wide} has more cells than the header on line {header[-1]}. "
                "Quote the cell that holds a separator, or give --header."
            )
    mark = str(options.get("decimal") or ("," if grid.separator == ";" else "."))
    left_out |= {} if totals else find_totals(grid, body, names, mark, keep, skip)
    left_out |= dict.fromkeys(skip & body.keys(), "as asked")
    if options.get("hidden") == "skip":
        left_out = dict.fromkeys(grid.hidden & body.keys() - keep, "hidden") | left_out
    tell_left_out(grid, left_out)
    body = {line: row for line, row in body.items() if line not in left_out}
    if hidden := grid.hidden & body.keys():
        grid.notes.append(
            f"Hidden or filtered rows are counted: {list_lines(hidden)}. To leave them out, give --hidden skip."
        )
    if struck := grid.struck & body.keys():
        grid.notes.append(
            f"Rows that are struck through are counted: {list_lines(struck)}. To leave them out, give --skip."
        )
    return body, [line for line, why in left_out.items() if why == HEADING]


def add_sections(grid: Grid, columns: dict[str, Column], headings: list[int]) -> dict[str, Column]:
    lines = next(iter(columns.values())).keys()
    sections: Column = dict.fromkeys(sorted([*lines, *headings])) | {at: filled(grid.rows[at])[0] for at in headings}
    fill_down(sections)
    name = "heading" if "section" in map(str.lower, columns) else "section"
    grid.notes.append(f'The headings between the rows are in the column "{name}".')
    return {name: {line: sections[line] for line in lines}} | columns


def mend_columns(grid: Grid, columns: dict[str, Column], names: list[str], options: Mapping[str, object]) -> None:
    asked = options.get("fill") or []
    to_fill = {
        find_name(columns, name) for name in (asked if isinstance(asked, list | tuple) else [asked]) if name != "none"
    }
    for at, name in enumerate(names):
        cells = columns.get(name, {})
        covered = {line: value for (line, column), value in grid.covered.items() if column == at and line in cells}
        if name in to_fill:
            fill_down(cells)
        elif covered:
            fill_merged_numbers(name, cells, covered, grid.notes)
        if name and any(at in span for span in grid.hidden_columns):
            grid.notes.append(f'"{name}" is a hidden column.')
        if grid.units.get(at) == ("", " hours"):
            grid.notes.append(f'"{name}" holds durations, given in hours.')
        unify_labels(name, cells, options.get("labels") == "exact", grid.notes)


def tell_total_columns(table: pd.DataFrame, notes: list[str]) -> None:
    numbers = table.head(1000).select_dtypes("number")
    values = numbers.fillna(0).to_numpy(float)
    for at in range(2, values.shape[1] if len(table) > 1 else 0):
        sums = values[:, :at][:, ::-1][:, :50].cumsum(axis=1)
        widths = np.flatnonzero(np.isclose(sums, values[:, [at]], rtol=1e-9).all(axis=0))
        if len(widths) and widths[0] and np.count_nonzero(values[:, at]) > 1:
            first, last, name = (numbers.columns[place] for place in (at - 1 - widths[0], at - 1, at))
            notes.append(f'"{name}" is the sum of the columns "{first}" to "{last}". Do not add it to them.')
