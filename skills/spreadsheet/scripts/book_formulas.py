"""Turns the column names in a formula into references."""

import re
from collections.abc import Callable, Iterator

from book_plan import Plan
from common import Problem
from xlsxwriter.utility import quote_sheetname, xl_col_to_name

# Text in quotes, a name in braces, or whole columns of another sheet. Braces also hold Excel's own lists, as in {1,2}.
PIECE = re.compile(
    r"""("[^"]*"|\{[-\d.]+[,;][-\d.,; ]+\}|\{"[^{}]*\})|\{([^{}]+)\}"""
    r"""|('[^']+'|\b[\w.]+)!\$?([A-Z]{1,3}):\$?([A-Z]{1,3})\b"""
)
#: Excel would take a label such as "<18" or "A*" for a condition.
CONDITION = re.compile(r"^[<>=]|[*?~]")
LITERALLY = '"="&SUBSTITUTE(SUBSTITUTE(SUBSTITUTE({},"~","~~"),"*","~*"),"?","~?")'
ROW = "\0"


def find_column(name: str, plan: Plan, plans: list[Plan]) -> tuple[Plan, int, bool]:
    """Its sheet, its position, and whether the whole of it is meant."""
    sheet, mark, column = name.partition("!")
    if not mark or name in plan.table:
        return plan, plan.position(name), False
    other = find_sheet(sheet, plans)
    if not other:
        raise Problem(f'There is no sheet "{sheet}". There are: {", ".join(each.name for each in plans)}.')
    return other, other.position(column), True


def find_sheet(name: str, plans: list[Plan]) -> Plan | None:
    wanted = name.strip("'").lower()
    return next((plan for plan in plans if wanted in (plan.name.lower(), plan.spec.text("name").lower())), None)


def columns_in(formula: str, plan: Plan, plans: list[Plan]) -> Iterator[tuple[Plan, str]]:
    for found in PIECE.finditer(formula):
        if found[2]:
            other, position, _ = find_column(found[2], plan, plans)
            yield other, other.table.columns[position]


def is_criterion(found: re.Match[str]) -> bool:
    """It is a whole argument of SUMIFS or one of its kin."""
    before, after = PIECE.sub("_", found.string[: found.start()]), found.string[found.end() :]
    while (shorter := re.sub(r"\([^()]*\)", "", before)) != before:
        before = shorter
    return bool(re.search(r"(?i)(SUM|COUNT|AVERAGE|MIN|MAX)IFS?\([^(]*, *$", before) and re.match(" *[,)]", after))


def compile_formula(formula: str, plan: Plan, plans: list[Plan], has_row: bool = True) -> Callable[[int], str]:
    """Gives the formula for a row, counted from 0."""

    def rows_of(other: Plan, first: str, last: str) -> str:
        sheet = "" if other is plan else quote_sheetname(other.name) + "!"
        return f"{sheet}${first}${other.top + 2}:${last}${other.last + 1}"

    def reference(found: re.Match[str]) -> str:
        if found[2]:
            other, position, is_whole = find_column(found[2], plan, plans)
            if not (is_whole or has_row):
                raise Problem(f"A figure has no row for {found[0]}. Write {{{plan.name}!{found[2]}}} for the column.")
            letter = xl_col_to_name(position)
            if is_whole:
                return rows_of(other, letter, letter)
            is_risky = is_criterion(found) and any(CONDITION.search(str(cell)) for cell in plan.table.iloc[:, position])
            return LITERALLY.format(letter + ROW) if is_risky else letter + ROW
        # The whole of a column would take in its total, or the figures above it.
        if found[3] and (named := find_sheet(found[3], plans)) and (named.totals or named.top):
            return rows_of(named, found[4], found[5])
        return found[0]

    bare = re.sub(r'"[^"]*"|\{[^{}]*\}|\'[^\']*\'', "", formula)
    if bare.count("(") != bare.count(")") or re.search(r'["{};]', bare) or not formula.strip("= "):
        raise Problem(f"Excel could not open {formula!r}. Close its brackets and quotes, and part arguments by commas.")
    text = "=" + PIECE.sub(reference, formula.removeprefix("="))
    return lambda row: text.replace(ROW, str(row + 1))
