"""Tells totals that have no word or formula from the sums that flags, ratings and small counts make by chance."""

import numpy as np
from table_columns import list_lines
from total_runs import CERTAIN, SHORT, Entry, Figures, Suspect, Verdict

#: In so few rows, chance cannot be told from a pattern.
TINY = 20


def check_chance(entries: list[Entry], figures: Figures, suspects: list[Suspect], verdict: Verdict) -> None:
    """Takes back what the verdict says of such rows, where too few of them are telling."""
    found = {at for at, entry in enumerate(entries) if entry.line in verdict.totals or entry.line in verdict.doubts}
    bare = {at for at in found if not entries[at].wording and entries[at].signs < CERTAIN}
    if not bare:
        return
    backed = telling(suspects, figures) & found
    # Where gaps or bold type mean a total, nearly all rows that have them add up.
    marked = {at for at, entry in enumerate(entries) if entry.signs >= 2}
    is_noise = len(marked - found) > max(len(marked) / 2, 2) and backed <= bare and len(entries) > SHORT
    if len(backed) >= len(found) / 3 and not is_noise:
        return
    lines = {entries[at].line for at in bare}
    for line in lines:
        was_total = verdict.totals.pop(line, None)
        if len(entries) > TINY and not (len(marked) > 2 and marked <= found):
            verdict.doubts.pop(line, None)
        elif was_total:
            verdict.doubts[line] = "it is the sum of the rows beside it"
    if (counted := lines - verdict.doubts.keys()) and len(entries) <= SHORT:
        verdict.notes.append(
            f"Counted, since small numbers often add up to a neighbour by chance: {list_lines(counted)}."
        )


def telling(suspects: list[Suspect], figures: Figures) -> set[int]:
    """Those with a rare value that several rows add up to, and few columns that speak against it."""
    is_rare = np.zeros(figures.shape, bool)
    for at, column in enumerate(figures.T):
        _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
        is_rare[:, at] = counts[codes] <= max(2, len(column) / 25)
    found = set()
    for suspect in suspects:
        if suspect.start is None or not suspect.digits:
            continue
        own = figures[suspect.index]
        # Its rows are no single run.
        if not suspect.columns:
            found |= {suspect.index} if is_rare[suspect.index].any() else set()
            continue
        has_parts = np.count_nonzero(np.nan_to_num(figures[suspect.start : suspect.index]), axis=0) > 1
        against = np.count_nonzero(~np.isnan(own)) - sum(suspect.columns)
        if suspect.digits > against and (is_rare[suspect.index] & has_parts & suspect.columns & (own != 0)).any():
            found.add(suspect.index)
    return found
