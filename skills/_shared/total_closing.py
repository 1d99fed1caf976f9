"""Finds the rows that close a list in words that we may not know: net, tax and amount due, a mean, a carried sum."""

from collections.abc import Iterator

import numpy as np
from total_groups import Whole
from total_runs import Entry, Figures, significant
from total_signs import wording

MOST_CLOSING = 6
#: In steps of the last digit. The wider the rows spread, the less likely one is their mean by chance.
WIDE, VERY_WIDE = 100, 5000


def closing(entries: list[Entry], figures: Figures, steps: list[float], totals: set[int]) -> Iterator[Whole]:
    counts = np.array([entry.line not in totals for entry in entries])
    for index in range(max(len(entries) - MOST_CLOSING, 1), len(entries)):
        entry, above = entries[index], figures[:index][counts[:index]]
        if entry.is_ordinary or entry.is_kept or not counts[index] or not len(above):
            continue
        # `Gross profit` is asked about already, and the costs below it are ordinary rows.
        if entry.wording == "overlap":
            continue
        lacks_figure = bool((np.isnan(figures[index]) & ~np.isnan(above).any(axis=0)).any())
        for column, step in enumerate(steps):
            parts, rest = above[:, column], np.nan_to_num(figures[index:, column])
            parts = parts[~np.isnan(parts)]
            if rest[0] and len(parts) and (why := explain(entry, parts, rest, step, lacks_figure)):
                yield Whole([entry.line], why)
                yield Whole([later.line for later in entries[index + 1 :]], f"it stands below line {entry.line}")
                return


def explain(entry: Entry, parts: Figures, rest: Figures, step: float, lacks_figure: bool) -> str:
    """`rest` has the row's own figure, and then those below it."""
    own, last, between, spread = rest[0], rest[-1], rest[1:-1].sum(), np.ptp(parts) / step

    def same(one: float, other: float) -> bool:
        return abs(one - other) <= step * 0.51

    if same(own, parts.sum()):
        is_built_on = between and (same(last, own + between) or same(last, own - between))
        if is_built_on and significant(own, step) + significant(last, step) + (len(parts) > 1) >= 5:
            return "it is the sum of the rows above, and the last row builds on it"
        if lacks_figure and len(parts) > 1 and abs(own) >= 20 * step:
            return "it is the sum of the rows above, and lacks a figure that they have"
    if len(parts) > 2 and spread and same(own, parts.mean()):
        has_extreme = any(same(later, end) for later in rest[1:] for end in (parts.min(), parts.max()))
        if wording(entry.label) == "statistic" or spread >= (WIDE if has_extreme else VERY_WIDE):
            return "it is the mean of the rows above"
    if len(rest) == 1 < len(parts) and own == 100 and abs(own - parts.sum()) <= min(step * len(parts) / 2, 2):
        return "the rows above add up to 100, but for rounding"
    return ""


def carried(entries: list[Entry], figures: Figures, totals: set[int]) -> Iterator[Whole]:
    """A page ends with its sum, and the next begins with the same."""
    for index, entry in enumerate(entries[1:], 1):
        before = entries[index - 1]
        if before.line not in totals or entry.line in totals or entry.is_ordinary:
            continue
        is_worded = wording(entry.label) == "overlap"
        if (is_worded or entry.signs >= 2) and np.array_equal(figures[index], figures[index - 1], equal_nan=True):
            yield Whole([entry.line], f"it repeats the total on line {before.line}", is_worded)
