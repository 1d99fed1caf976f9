"""Weighs the evidence: a row is a total, an ordinary row, or a doubt that only a person can settle."""

from itertools import compress, product

import numpy as np
from total_chance import check_chance
from total_runs import CERTAIN, SHORT, SURE, Entry, Figures, Runs, Suspect, Verdict, find_tiling, significant


def step_of(column: Figures) -> float:
    """The last digit that the column is written with."""
    known = column[~np.isnan(column)]
    return next((10.0**-places for places in range(6) if np.allclose(known, known.round(places), 0, 1e-9)), 1e-6)


class Judge:
    def __init__(self, entries: list[Entry], figures: Figures, names: list[str], verdict: Verdict) -> None:
        self.entries, self.figures, self.names, self.verdict = entries, figures, names, verdict
        self.marked = self.worded = 0
        self.steps = [step_of(column) for column in figures.T]

    def decide(self) -> None:
        self.set_aside_statistics()
        if not self.entries:
            return
        # Totals stand below their rows, or above them as in a pivot table.
        below = Runs(self.entries, self.figures, self.steps).find()
        above = Runs(self.entries[::-1], self.figures[::-1], self.steps).find()
        suspects = below
        if self.strength(above, self.entries[::-1]) > self.strength(below, self.entries):
            suspects, self.entries, self.figures = above, self.entries[::-1], self.figures[::-1]
        self.check_ends(suspects)
        matched = [suspect for suspect in suspects if suspect.start is not None]
        share = self.share(matched)
        self.marked = sum(self.entries[suspect.index].signs >= 2 for suspect in suspects)
        chain = sum(suspect.digits + self.entries[suspect.index].signs for suspect in matched)
        self.worded = sum(self.entries[suspect.index].wording.endswith("total") for suspect in matched)
        for suspect in suspects:
            if suspect.start is None:
                self.weigh_unmatched(suspect, suspects)
            else:
                self.weigh(suspect, share, chain)
        self.check_afterthoughts(matched)
        check_chance(self.entries, self.figures, [*suspects, *self.check_tilings()], self.verdict)
        self.check_repeats()

    def check_repeats(self) -> None:
        """One row, its subtotal and the grand total are all alike, and arithmetic cannot tell which is which."""
        if not 1 < len(self.entries) <= 3 or self.verdict.totals or any(entry.is_kept for entry in self.entries):
            return
        figures = np.nan_to_num(self.figures)
        if figures.any() and (figures == figures[0]).all():
            for entry in self.entries:
                self.verdict.doubts.setdefault(entry.line, "all rows have the same figures")

    def check_tilings(self) -> list[Suspect]:
        found: list[Suspect] = []
        if self.marked > 1 or any(entry.is_kept for entry in self.entries):
            return found
        for way, (column, step) in product((1, -1), enumerate(self.steps)):
            closing = find_tiling(self.entries[::way], self.figures[::way, column], step)
            for index in closing if len(closing) > len(self.verdict.totals) else ():
                at = range(len(self.entries))[::way][index]
                if (line := self.entries[at].line) not in self.verdict.totals:
                    self.verdict.doubts.setdefault(line, f'its "{self.names[column]}" is the sum of the rows beside it')
                    found.append(Suspect(at, at, significant(self.figures[at, column], step) - 1))
        return found

    def strength(self, suspects: list[Suspect], entries: list[Entry]) -> float:
        matched = [suspect for suspect in suspects if suspect.start is not None]
        weights = (suspect.digits + min(entries[suspect.index].signs, SURE) for suspect in matched)
        return sum(weights) * (0.1 + self.share(matched))

    def share(self, matched: list[Suspect]) -> float:
        """How much of the table lies in the runs of these, or is one of them."""
        edges = np.zeros(len(self.entries) + 1)
        for suspect in matched:
            edges[suspect.start] += 1
            edges[suspect.index + 1] -= 1
        return float((edges.cumsum()[:-1] > 0).mean())

    def agreement(self, index: int, expected: Figures) -> int:
        """The digits in which a row is what was expected, but for rounding."""
        cells = zip(self.figures[index], expected, self.steps, strict=True)
        return sum(significant(own, step) for own, other, step in cells if own and abs(own - other) <= step * 0.51)

    def check_ends(self, suspects: list[Suspect]) -> None:
        """A grand total may stand at the other end from the subtotals, where no run leads up to it."""
        first, others = (
            self.entries[0],
            [suspect for suspect in suspects if suspect.index and suspect.start is not None],
        )
        rest = np.delete(self.figures, [0, *(suspect.index for suspect in others)], axis=0)
        is_summed = any(suspect.start == 0 for suspect in others)
        if len(rest) < 2 or first.is_kept or (is_summed and not first.signs):
            return
        if not (first.signs or (others and not first.is_ordinary)):
            return
        digits = self.agreement(0, np.nansum(rest, axis=0))
        if digits >= (1 if first.signs else 2) and (first.signs or self.share(others) * len(self.entries) > len(rest)):
            suspects[:] = [Suspect(0, 0, digits), *(suspect for suspect in suspects if suspect.index)]
            for suspect in [suspects[0], *others]:
                suspect.is_confirmed |= first.signs + digits >= SURE

    def weigh(self, suspect: Suspect, share: float, chain: int) -> None:
        entry = self.entries[suspect.index]
        weight, is_end = entry.signs + suspect.digits, suspect.index in (0, len(self.entries) - 1)
        if entry.wording.endswith("total") and not entry.is_ordinary:
            weight += 2 * (self.worded > 1 or is_end)
        is_chained = share == 1 and chain >= SURE + (not entry.signs) and not entry.is_ordinary
        is_sure = weight >= SURE and (entry.signs >= 3 or (entry.signs and weight > SURE and share >= 0.5))
        # One small sum in the middle of a table is likelier chance. At its end, or with others, it may not be.
        is_pattern = chain > 0 and (share > 0.9 or (share >= 0.5 and (is_end or chain > weight)))
        reason = self.span(suspect)
        # Where the other subtotals are marked as such, a bare one is likelier chance.
        is_odd = not entry.signs and self.marked > 1 and suspect.digits < SURE and not (is_end and suspect.digits > 1)
        is_implied = (is_chained or (suspect.is_confirmed and not entry.is_ordinary)) and not is_odd
        if suspect.is_contested and entry.signs <= 4:
            self.verdict.doubts[entry.line] = f"{reason}, but a later total counts it too"
        elif is_sure or is_implied or entry.signs >= CERTAIN:
            self.verdict.totals[entry.line] = "a total"
            for column, total in suspect.wrong.items():
                self.tell_wrong(suspect.index, column, total)
        elif suspect.is_confirmed and (share == 1 or entry.signs):
            self.verdict.doubts[entry.line] = f"a later total leaves it out, and {reason}"
        elif entry.is_ordinary and not entry.wording:
            if share > 0.9 and suspect.digits >= 2 and chain >= SURE:
                self.verdict.doubts[entry.line] = reason
        elif entry.wording or is_pattern or ((entry.signs or weight >= 3) and len(self.entries) <= SHORT):
            self.verdict.doubts[entry.line] = reason
        elif suspect.digits >= 4 or ((suspect.digits or share == 1) and len(self.entries) <= SHORT):
            self.verdict.notes.append(f"Line {entry.line} ({entry.label}) is counted, though {reason}.")

    def span(self, suspect: Suspect) -> str:
        if suspect.start is None or suspect.start == suspect.index:
            return "it is the sum of the other rows"
        first, last = sorted(self.entries[index].line for index in (suspect.start, suspect.index - 1))
        return f"it is the sum of lines {first} to {last}" if first < last else f"it repeats line {first}"

    def weigh_unmatched(self, suspect: Suspect, suspects: list[Suspect]) -> None:
        entry = self.entries[suspect.index]
        is_end = suspect.index in (0, len(self.entries) - 1)
        is_worded = entry.wording.endswith("total")
        # `Total` is also a supplier, so the word and a gap are not enough in a table that has no other total.
        is_marked = entry.signs > SURE and (self.worded > 0 or entry.labels == 1)
        if entry.signs >= CERTAIN:
            self.verdict.totals[entry.line] = "a total"
        elif is_worded and (is_marked or (entry.signs >= 5 and is_end and self.is_largest(suspect))):
            self.verdict.totals[entry.line] = "a total"
            self.verdict.notes.append(f"Line {entry.line} ({entry.label}) is a total that its rows do not add up to.")
        elif suspect.is_confirmed and (is_worded or not entry.is_ordinary):
            self.verdict.doubts[entry.line] = "a later total leaves it out, but the rows do not add up to it"
        elif entry.wording == "named total" and entry.signs == 4 and not self.stands_out(suspect, suspects):
            self.verdict.notes.append(f"Line {entry.line} ({entry.label}) is counted, though it reads like a total.")
        elif entry.wording and not entry.is_ordinary:
            what = "a total, but no rows add up to it" if is_worded else "if other rows already hold its figures"
            self.verdict.doubts[entry.line] = f"it reads {'like' if is_worded else 'as'} {what}"
        elif entry.signs >= 2 and is_end and not entry.is_ordinary and self.is_near_sum(suspect, suspects):
            self.verdict.doubts[entry.line] = "it looks like a total, and is nearly the sum of the other rows"

    def stands_out(self, suspect: Suspect, suspects: list[Suspect]) -> bool:
        """In a table with no other totals, one no larger than its neighbours is a name such as `Total Care Ltd`."""
        near = np.nan_to_num(np.abs(self.figures[max(suspect.index - 3, 0) : suspect.index + 1]))
        is_greatest = len(near) == 1 or bool((near[-1] > near[:-1].max(axis=0)).all())
        return is_greatest or (self.marked > 1 and any(other.start is not None for other in suspects[:SHORT]))

    def is_largest(self, suspect: Suspect) -> bool:
        rest = np.abs(np.nan_to_num(np.delete(self.figures, suspect.index, axis=0)))
        return len(rest) > 0 and bool((np.abs(self.figures[suspect.index]) > rest.max(axis=0)).any())

    def is_near_sum(self, suspect: Suspect, suspects: list[Suspect]) -> bool:
        totals = {suspect.index, *(other.index for other in suspects if other.start is not None)}
        sums = np.nansum(np.delete(self.figures, list(totals), axis=0), axis=0)
        return self.is_largest(suspect) and bool((np.abs(self.figures[suspect.index] - sums) < np.abs(sums) / 2).any())

    def tell_wrong(self, index: int, column: int, total: float) -> None:
        entry, value = self.entries[index], self.figures[index, column]
        self.verdict.notes.append(
            f'Line {entry.line} ({entry.label}) gives {value:.12g} for "{self.names[column]}", '
            f"but its rows add up to {total:.12g}."
        )

    def set_aside_statistics(self) -> None:
        """`Max` is also a name and `Average` a rating, so the word alone settles nothing."""
        plain = np.ma.masked_invalid(self.figures[[not entry.wording for entry in self.entries]])
        if len(plain) < 1:
            return
        means, ends = plain.mean(axis=0).filled(0), [plain.min(axis=0).filled(0), plain.max(axis=0).filled(0)]
        closing = len(self.entries)
        while closing and (self.entries[closing - 1].wording or self.entries[closing - 1].signs > SURE):
            closing -= 1
        stays = [True] * len(self.entries)
        for index, entry in enumerate(self.entries):
            if entry.wording != "statistic" or (entry.is_ordinary and entry.signs < CERTAIN):
                continue
            is_name = entry.label.lower().endswith(("max", "min"))
            fits = any(self.agreement(index, expected) for expected in (ends if is_name else [means]))
            above = self.entries[max(index - 1, 0)]
            follows = above.wording == "total" or above.line in self.verdict.totals
            is_placed = index >= closing or fits or above.wording.endswith("total") or follows
            if (
                entry.signs >= CERTAIN
                or (entry.signs >= 2 and is_placed)
                or (index >= closing and fits + follows > is_name)
            ):
                self.verdict.totals[entry.line] = "a summary"
            elif entry.signs >= 2 or (is_placed and not is_name) or (index >= closing and fits):
                self.verdict.doubts[entry.line] = "it reads like a summary of other rows"
            else:
                entry.wording = ""
                continue
            stays[index] = False
        self.entries, self.figures = list(compress(self.entries, stays)), self.figures[stays]

    def check_afterthoughts(self, matched: list[Suspect]) -> None:
        """Such as `Last year` or `Target`, below the total of the whole table."""
        if not matched or matched[-1].start != 0 or self.entries[0].line > self.entries[-1].line:
            return
        total, after = self.entries[matched[-1].index], self.entries[matched[-1].index + 1 :]
        if total.line in self.verdict.totals and total.wording != "named total" and len(after) <= 5:
            for entry in after:
                if not entry.is_kept and entry.line not in self.verdict.totals and not entry.is_ordinary:
                    self.verdict.doubts.setdefault(entry.line, f"it stands below the total on line {total.line}")
