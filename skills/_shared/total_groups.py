"""Finds totals that stand apart from their rows, such as `World` among countries, or a summary below a list."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from table_grid import Cell
from total_runs import Entry, Figures, significant
from total_signs import names_whole, wording

#: The digits that must come out right before a sum is more than chance.
TELLING = 3


@dataclass
class Whole:
    lines: list[int]
    why: str
    is_sure: bool = False


class Groups:
    """The rows of a table by their label in one column."""

    def __init__(self, labels: list[Cell], entries: list[Entry], figures: Figures, steps: list[float]) -> None:
        self.labels, self.entries, self.figures, self.steps = labels, entries, np.nan_to_num(figures), steps

    def digits(self, whole: Figures, parts: Figures, count: int) -> list[int]:
        """By column, those that come out right. Each of so many parts may have been rounded by itself."""
        return [
            significant(value, step)
            if abs(value - total) <= step / 1000 + abs(value) * 1e-12
            else TELLING * int(abs(value - total) <= min(step * (count + 1) / 2, abs(value) / 5000))
            for value, total, step in zip(whole, parts, self.steps, strict=True)
            if value
        ]

    def sums(self, labels: list[Cell]) -> tuple[list[Cell], list[int], Figures]:
        """The labels that occur, each row's place among them, and what each label adds up to."""
        places: dict[Cell, int] = {}
        codes = [places.setdefault(label, len(places)) for label in labels]
        return list(places), codes, np.array([np.bincount(codes, column) for column in self.figures.T], float).T

    def whole_labels(self, name: str) -> Iterator[Whole]:
        """Only the label with the greatest sum can hold all the others."""
        labels, codes, sums = self.sums(self.labels)
        counts = np.bincount(codes)
        for at in sorted(set(np.abs(sums).argmax(axis=0)[sums.any(axis=0)].tolist())) if len(labels) > 2 else ():
            text = "" if labels[at] is None else str(labels[at])
            digits = sum(self.digits(sums[at], sums.sum(axis=0) - sums[at], len(codes)))
            is_worded = names_whole(text) or wording(text) == "total"
            # A label with half of the rows has half of the sum without being a total.
            is_like_others = counts[at] <= 1.5 * np.delete(counts, at).max() and counts[at] <= len(codes) * 0.4
            lines = [entry.line for entry, code in zip(self.entries, codes, strict=True) if code == at]
            subject = f'"{text}" in "{name}"' if text else f'an empty "{name}"'
            if digits >= TELLING and (is_worded or is_like_others):
                yield Whole(lines, f"{subject} adds up to as much as all the other rows", is_worded)
            elif names_whole(text):
                yield Whole(lines, f"{subject} reads as if it took in the other rows")

    def summaries(self, name: str) -> Iterator[Whole]:
        """Rows that look like totals, and add up the others of their label, wherever those stand."""
        filled = list(self.labels)
        for index in range(1, len(filled)):
            filled[index] = filled[index - 1] if filled[index] is None else filled[index]
        _, codes, sums = self.sums(filled)
        counts = np.bincount(codes)
        for entry, label, code, own in zip(self.entries, self.labels, codes, self.figures, strict=True):
            if entry.signs < 2 or label is None or counts[code] < 3:
                continue
            digits = self.digits(own, sums[code] - own, counts[code])
            if max(digits, default=0) >= TELLING + (len(codes) > 1000) and sum(digits) > 2 * digits.count(0):
                yield Whole([entry.line], f'it is the sum of the other rows with "{label}" in "{name}"')


def appended(entries: list[Entry], figures: Figures) -> Iterator[Whole]:
    """Such as `Latest 12 months`: below all full rows, with gaps that they lack and a figure that outdoes them."""
    start = len(entries)
    while start and entries[start - 1].signs >= 2:
        start -= 1
    if start < 3 or not 0 < len(entries) - start <= start or sum(entry.signs >= 2 for entry in entries[:start]) > 1:
        return
    sizes = np.abs(np.nan_to_num(figures))
    above = sizes[:start].max(axis=0)
    if ((sizes[start:].max(axis=0) > 1.5 * above) & (above > 0)).any():
        yield Whole([entry.line for entry in entries[start:]], "it stands below the full rows, where summaries do")
