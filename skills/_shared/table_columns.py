"""Mends or names what would make the sum of a column, or of a group, wrong."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise, takewhile

from cells import is_error, is_number
from table_grid import Cell
from total_signs import KEY

type Column = dict[int, Cell]


def list_lines(lines: Iterable[int], most: int = 8) -> str:
    found = sorted(lines)
    more = f" and {len(found) - most:,} more" if len(found) > most else ""
    return f"line{'s' * (len(found) > 1)} {', '.join(map(str, found[:most]))}{more}"


def take_errors(name: str, cells: Column, notes: list[str]) -> set[int]:
    errors = defaultdict(list)
    for line, cell in cells.items():
        if is_error(cell):
            errors[cell].append(line)
            cells[line] = None
    if errors:
        listed = "; ".join(f"{error} on {list_lines(lines)}" for error, lines in errors.items())
        notes.append(f'"{name}" has error values, which its sums and means leave out: {listed}.')
    return {line for lines in errors.values() for line in lines}


def fill_merged_numbers(name: str, cells: Column, covered: dict[int, float], notes: list[str]) -> None:
    """A year that is merged over its rows belongs to each of them. An amount does not."""
    if KEY.search(name):
        cells.update(covered)
    else:
        notes.append(
            f'"{name}" has merged numbers. Each counts once, and is missing on {list_lines(covered)}. '
            f'If they are labels, give --fill "{name}".'
        )


def fill_down(cells: Column) -> None:
    above = None
    for line, cell in cells.items():
        above = cells[line] = above if cell is None else cell


def find_unfilled(columns: dict[str, Column], notes: list[str]) -> list[str]:
    """Such columns stand at the left, unlike remarks."""
    found = list(takewhile(lambda name: is_unfilled(columns[name]), columns))
    notes += [f'"{name}" is often empty. If that means the same as above, give --fill "{name}".' for name in found]
    return found


def is_unfilled(cells: Column) -> bool:
    """As a merged column is once it has been saved as CSV: each label only on the first row of its group."""
    labels = [cell for cell in cells.values() if cell is not None]
    starts_filled = next(iter(cells.values()), None) is not None
    repeats = any(cell is not None and cell == above for above, cell in pairwise(cells.values()))
    return starts_filled and len(labels) <= len(cells) * 0.75 and not repeats and not any(map(is_number, labels))


def unify_labels(name: str, cells: Column, exact: bool, notes: list[str]) -> None:
    counts = Counter(cell for cell in cells.values() if isinstance(cell, str))
    if sum(map(is_number, list(counts)[:50])) > min(len(counts), 50) / 2:
        return
    alike = defaultdict(list)
    for label, _ in counts.most_common():
        alike["".join(unicodedata.normalize("NFKC", label).casefold().split())].append(label)
    joined, apart, usual = [], [], dict[Cell, str]()
    for labels in (labels for labels in alike.values() if len(labels) > 1):
        listed = ", ".join(f'"{label}" ×{counts[label]}' for label in labels[:6])
        if exact or not is_one_label(labels):
            apart.append(listed)
        else:
            best = max(
                labels,
                key=lambda label: (counts[label], label == spaced(label), not label.islower(), not label.isupper()),
            )
            joined.append(f'{listed} as "{spaced(best)}"')
            usual.update(dict.fromkeys(labels, spaced(best)))
    if usual:
        cells.update({line: usual[cell] for line, cell in cells.items() if cell in usual})
    start = f'In "{name}", labels that differ only in case or spacing'
    if joined:
        notes.append(f"{start} are taken as one: {some(joined)}. To keep them apart, give --labels exact.")
    if apart:
        notes.append(f"{start} are kept apart: {some(apart)}.")


def spaced(label: str) -> str:
    return re.sub(r"(?<=[\u2e80-\u9fff]) (?=[\u2e80-\u9fff])", "", " ".join(label.split()))


def is_one_label(labels: list[str]) -> bool:
    """In `mW` and `MW`, or in an id such as `a1B`, the case may be what tells them apart."""
    forms = {spaced(unicodedata.normalize("NFKC", label)) for label in labels}
    words = {word for form in forms for word in re.split(r"[\s/-]", form)}
    is_coded = any(re.search(r"\d[A-Za-z]|[A-Za-z]\d|^[a-z]+[A-Z]", word) for word in words)
    return len(forms) == 1 or (len({form.casefold() for form in forms}) == 1 and not is_coded)


def some(items: list[str]) -> str:
    return "; ".join(items[:8]) + (f"; and {len(items) - 8:,} more" if len(items) > 8 else "")
