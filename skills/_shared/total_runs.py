"""Finds the rows whose figures are the sums of a run of rows before them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

type Figures = NDArray[np.float64]

#: The weight of evidence from which a row is taken for a total. A digit that comes out right weighs 1.
SURE = 6
NEAR_STARTS, FAR_STARTS = 4, 200
#: The signs of a row whose formula adds up other rows.
CERTAIN = 100
#: In a longer table, some rows are sums of others by chance.
SHORT = 60


@dataclass
class Verdict:
    #: By line, why it is left out, or why it cannot be told.
    totals: dict[int, str] = field(default_factory=dict)
    doubts: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Entry:
    """A row that has figures, or claims to be a total."""

    line: int
    label: str
    #: How many different cells it has beside its figures.
    labels: int
    wording: str
    #: The evidence from all but arithmetic: its words, formulas, gaps and type.
    signs: int
    #: It has a date or a place in a series, like the rows around it.
    is_ordinary: bool
    #: It changes with each gap, heading and new value of the first column.
    block: int
    #: Someone has said that it is no total.
    is_kept: bool


@dataclass
class Suspect:
    index: int
    #: Where the run that it sums begins, if one does.
    start: int | None = None
    digits: int = 0
    #: By column, whether it is the sum of its run.
    columns: list[bool] = field(default_factory=list)
    #: A later total only comes out right without it.
    is_confirmed: bool = False
    #: A later total comes out right with it counted, which may be that total's mistake.
    is_contested: bool = False
    #: By column, what the run adds up to where the row says something else.
    wrong: dict[int, float] = field(default_factory=dict)


class Runs:
    """Goes through the rows once. Each suspect stays one until a later total comes out right with it counted."""

    def __init__(self, entries: list[Entry], figures: Figures, steps: list[float]) -> None:
        self.entries, self.figures, self.steps = entries, figures, steps
        self.values: list[list[float]] = figures.tolist()
        zeros = np.zeros((1, figures.shape[1]))
        self.sums: list[list[float]] = np.vstack([zeros, np.nancumsum(figures, axis=0)]).tolist()
        self.suspects: list[Suspect] = []
        #: For each number of suspects, what the first so many add up to.
        self.doubled: list[list[float]] = zeros.tolist()
        #: Where a run may begin, and how many suspects come before that.
        self.starts = [(0, 0)]

    def find(self) -> list[Suspect]:
        block = (0, 0)
        for index, entry in enumerate(self.entries):
            earlier = block
            if index and entry.block != self.entries[index - 1].block:
                block = (index, len(self.suspects))
            # The first row may be the grand total of subtotals that stand on the other side of their rows.
            if index == 1 and not self.suspects and self.leads():
                self.starts.append((1, 0))
            if entry.is_kept:
                continue
            is_last = index + 1 == len(self.entries) or self.entries[index + 1].block != entry.block
            follows_total = self.starts[-1][0] == index > 0 and not entry.is_ordinary
            starts = {self.starts[0], *self.starts[-(FAR_STARTS if entry.signs or follows_total else NEAR_STARTS) :]}
            if (is_last or entry.signs) and earlier[1] == len(self.suspects):
                starts.add(earlier)
            found = [match for start in starts if start[0] < index for match in self.matches(index, *start)]
            if found:
                self.accept(*min(found, key=lambda match: (len(match[0].wrong), match[2], -(match[0].start or 0))))
            elif entry.signs:
                self.add(Suspect(index))
        return self.suspects

    def leads(self) -> bool:
        sizes = np.nan_to_num(np.abs(self.figures))
        return bool((sizes[0] >= sizes.max(axis=0)).any())

    def matches(self, index: int, start: int, before: int) -> Iterator[tuple[Suspect, int, bool]]:
        """With the suspects in the run counted, and with them left out, which the flag tells."""
        entry, inside = self.entries[index], len(self.suspects) - before
        whole = [now - then for now, then in zip(self.sums[index], self.sums[start], strict=True)]
        found = self.match(index, start, whole, index - start)
        firm = [suspect for suspect in self.suspects[before:] if not self.gives_way(suspect, found)] if found else []
        if found and not firm:
            yield found, before, False
        elif found and len(firm) == 1 and not found.wrong and entry.signs + found.digits >= 4:
            firm[0].is_contested = True
        # A total of totals comes straight after the last of them, unless it says what it is.
        if inside and (entry.signs or (self.suspects[-1].index == index - 1 and self.ends_level(before))):
            twice = zip(whole, self.doubled[-1], self.doubled[before], strict=True)
            found = self.match(index, start, [both - now + then for both, now, then in twice], index - start - inside)
            is_repeat = self.suspects[-1].start == start and entry.signs <= 4
            is_next = self.suspects[-1].index == index - 1
            if (
                found
                and (not is_repeat or index + 1 == len(self.entries) or (found.digits > 2 and not entry.signs))
                and (is_next or entry.signs + found.digits > 5)
            ):
                yield found, before, True

    def ends_level(self, before: int) -> bool:
        """A bare suspect after totals that say what they are is likelier chance than one of them."""
        first, last = (self.entries[self.suspects[at].index] for at in (before, -1))
        return bool(last.signs or first.signs < 2 or self.suspects[before].start is None)

    def gives_way(self, suspect: Suspect, later: Suspect) -> bool:
        """A grand total that counts the subtotals too is a common mistake, and does not make ordinary rows of them."""
        signs = self.entries[suspect.index].signs
        if suspect.start is None:
            return signs <= SURE and self.entries[later.index].signs + later.digits >= min(signs, 3)
        return not signs

    def accept(self, found: Suspect, before: int, leaves_out: bool) -> None:
        if not leaves_out:
            del self.suspects[before:], self.doubled[before + 1 :]
        elif self.entries[found.index].signs + found.digits >= SURE:
            for suspect in self.suspects[before:]:
                suspect.is_confirmed = True
        while self.starts[-1][0] > (found.start or 0):
            self.starts.pop()
        self.add(found)

    def add(self, suspect: Suspect) -> None:
        self.suspects.append(suspect)
        pairs = zip(self.doubled[-1], self.values[suspect.index], strict=True)
        self.doubled.append([so_far + (value if value == value else 0) for so_far, value in pairs])
        self.starts.append((suspect.index + 1, len(self.suspects)))

    def match(self, index: int, start: int, sums: list[float], count: int) -> Suspect | None:
        """Columns of prices or shares do not add up, but then they stay within the range of the run."""
        signs, digits, others = self.entries[index].signs, 0, []
        for column, (value, total, step) in enumerate(zip(self.values[index], sums, self.steps, strict=True)):
            off = abs(value - total)
            if off <= step / 1000 + abs(self.sums[index][column]) * 1e-13:
                digits += significant(value, step) if value else 0
            # Each row may have been rounded by itself.
            elif count > 1 and off <= min(step * (count + 1) / 2, abs(value) / (100 if signs else 2000)):
                digits += max(significant(value, step) - 2, 1)
            elif off == off:
                others.append(column)
        if count < 1 or not (digits or (signs > 1 and not others)):
            return None
        run = self.figures[start:index]
        ranges = {at: (np.fmin.reduce(run[:, at]), np.fmax.reduce(run[:, at])) for at in others}
        wrong = {at: sums[at] for at, (low, high) in ranges.items() if not low <= self.values[index][at] <= high}
        if wrong and signs + digits * (count > 1) - 3 * len(wrong) < 3:
            return None
        columns = [at not in others and value == value for at, value in enumerate(self.values[index])]
        # A row is often the same as the one before it.
        return Suspect(index, start, digits if count > 1 else 0, columns, wrong=wrong)


def significant(value: float, step: float) -> int:
    return max(len(f"{abs(value) / step:.0f}".strip("0")), 1)


def find_tiling(entries: list[Entry], column: Figures, step: float) -> list[int]:
    """The subtotals of a column that falls wholly into groups, each closed by its sum, and then perhaps a grand total.

    One sum by chance can lead `Runs` astray. This tries every way to cut the column, but knows only that one layout.
    """
    values = [round(value) for value in (np.nan_to_num(column) / step).tolist()]
    # By what the column adds up to before it, a row where a group may begin. And for each of those, the one before.
    starts, came_from, so_far = {0: 0}, {0: 0}, 0
    for index, value in enumerate(values):
        start = starts.get(so_far - value, index)
        so_far += value
        if start < index and value and not entries[index].is_ordinary:
            starts[so_far], came_from[index + 1] = index + 1, start
    end = len(values)
    has_grand_total = end - 1 in came_from and so_far == 3 * values[-1]
    closing, at = [end - 1] * has_grand_total, end - has_grand_total
    while at and at in came_from:
        closing.append(at - 1)
        at = came_from[at]
    # Pairs of equal rows show nothing.
    return closing if len(closing) > 1 and end - has_grand_total > 2.2 * (len(closing) - has_grand_total) else []
