"""Finds the rows of a table that sum up others. It gathers the signs of each row, which the verdict weighs."""

from collections import Counter
from collections.abc import Iterable
from itertools import compress

import numpy as np
from cells import is_date, is_error, to_number
from table_grid import Cell, Cells, Grid, cell_at
from total_closing import carried, closing
from total_groups import Groups, Whole, appended
from total_runs import CERTAIN, Entry, Figures, Verdict
from total_signs import KEY, formula_kind, series_of, wording
from total_verdict import Judge, step_of

SIGNS = {"total": 5, "named total": 4, "overlap": 1, "statistic": 0, "": 0}


def figure_columns(body: dict[int, Cells], names: list[str], mark: str) -> dict[int, list[float | None]]:
    """The columns that mostly hold numbers, read with the decimal mark that fits most of their cells."""
    columns = {}
    for at, name in enumerate(names):
        cells = [cell_at(row, at) for row in body.values()]
        sample = [cell for cell in cells[:300] + cells[300:][-300:] if cell is not None and not is_error(cell)]
        fitting = {each: sum(to_number(cell, each) is not None for cell in sample) for each in (mark, *".,")}
        best = max(fitting, key=fitting.__getitem__)
        if fitting[best] > len(sample) / 2 and not KEY.search(name):
            columns[at] = [to_number(cell, best) for cell in cells]
    return columns


def describe_rows(grid: Grid, body: dict[int, Cells], measures: list[int], kept: set[int]) -> list[Entry]:
    others = [at for at in range(max(map(len, body.values()))) if at not in measures]
    usual = [at for at in others if sum(cell_at(row, at) is not None for row in body.values()) > len(body) * 0.45]
    bold = grid.bold & body.keys() if len(grid.bold & body.keys()) <= len(body) * 0.6 else set()
    shapes = {line: tuple(shape_of(cell_at(row, at)) for at in usual) for line, row in body.items()}
    commonest = Counter(shapes.values()).most_common(1)[0][0]
    entries, block, previous, group = [], 0, -1, None
    for line, row in body.items():
        labels = [cell for cell in row if isinstance(cell, str) and wording(cell)]
        said = max(map(wording, labels), key=SIGNS.__getitem__, default="")
        present = [cell for at in others if (cell := cell_at(row, at)) is not None]
        # `Media` or `Max` among many other labels is one of them.
        said = "" if said == "statistic" and len(set(present)) > 3 else said
        formulas = {formula_kind(text, line, at) for at, text in grid.formulas.get(line, {}).items() if at in measures}
        # A label that is merged across columns leaves them as empty as a total does.
        has_gaps = None in shapes[line] or len(set(present)) == 1 < len(usual)
        is_ordinary = shapes[line] == commonest and any(commonest) and not has_gaps
        # One empty field among many is no sign of a total.
        has_gaps = has_gaps and len(set(present)) <= max(3, len(usual) / 2)
        signs = SIGNS[said] + 2 * has_gaps + 2 * (line in bold) + 2 * (has_gaps and not present)
        if "sum" in formulas or ("statistic" in formulas and (signs or said)):
            signs = CERTAIN
        elif "statistic" in formulas and not is_ordinary:
            said, signs = "overlap", 1
        elif is_ordinary and said != "total":
            signs = min(signs, 3)
        first = cell_at(row, others[0]) if len(others) > 1 else None
        block += line != previous + 1 or (first is not None and first != group)
        previous, group = line, first if first is not None else group
        label = " ".join(map(str, dict.fromkeys(present)))
        said, signs = ("", 0) if line in kept else (said, signs)
        entries.append(Entry(line, label, len(set(present)), said, signs, is_ordinary, block, line in kept))
    return entries


def shape_of(cell: Cell) -> str | None:
    if cell is None:
        return None
    return "date" if is_date(cell) else series_of(str(cell))


def judge(grid: Grid, body: dict[int, Cells], names: list[str], mark: str, kept: set[int]) -> Verdict:
    columns = figure_columns(body, names, mark)
    if not body:
        return Verdict()
    described = describe_rows(grid, body, list(columns), kept)
    figures = np.array(list(columns.values()), dtype=float).reshape(len(columns), len(body)).T
    has_figures = ~np.isnan(figures).all(axis=1)
    verdict = Verdict()
    for entry, counts in zip(described, has_figures, strict=True):
        is_broken = entry.wording == "named total" and any(map(is_error, body[entry.line]))
        if not counts and (entry.signs >= CERTAIN or is_broken or (entry.wording == "total" and columns)):
            verdict.totals[entry.line] = "a total"
    entries = [entry for entry, counts in zip(described, has_figures, strict=True) if counts]
    if entries:
        Judge(entries, figures[has_figures], [names[at] for at in columns], verdict).decide()
        check_closing(entries, figures[has_figures], verdict)
        labels = {at: name for at, name in enumerate(names) if name and at not in columns}
        check_groups(body, labels, entries, figures[has_figures], verdict)
    return verdict


def check_closing(entries: list[Entry], figures: Figures, verdict: Verdict) -> None:
    steps, kept = [step_of(column) for column in figures.T], {entry.line for entry in entries if entry.is_kept}
    record(carried(entries, figures, set(verdict.totals)), kept, verdict)
    record(closing(entries, figures, steps, set(verdict.totals)), kept, verdict)


def check_groups(
    body: dict[int, Cells], names: dict[int, str], entries: list[Entry], figures: Figures, verdict: Verdict
) -> None:
    counts = [entry.line not in verdict.totals for entry in entries]
    entries, figures = list(compress(entries, counts)), figures[counts]
    steps, kept = [step_of(column) for column in figures.T], {entry.line for entry in entries if entry.is_kept}
    wholes: list[Whole] = []
    for at, name in names.items() if entries else ():
        groups = Groups([cell_at(body[entry.line], at) for entry in entries], entries, figures, steps)
        wholes += [*groups.whole_labels(name), *groups.summaries(name)]
    record([*wholes, *appended(entries, figures)], kept, verdict)


def record(wholes: Iterable[Whole], kept: set[int], verdict: Verdict) -> None:
    for whole in wholes:
        for line in set(whole.lines) - kept - verdict.totals.keys():
            if whole.is_sure:
                verdict.totals[line] = "a total"
                verdict.doubts.pop(line, None)
            else:
                verdict.doubts.setdefault(line, whole.why)
