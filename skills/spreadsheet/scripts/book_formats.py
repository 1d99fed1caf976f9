"""The number format and the width of a column."""

import re

import pandas as pd
from book_formulas import columns_in
from book_plan import Plan
from common import width_of

WIDEST = 60
#: Their result is of the same kind as the amount that they are given.
KEEP_UNIT = re.compile(r"SUM(IFS?)?|AVERAGE(IFS?)?|(MIN|MAX)(IFS)?|MEDIAN|ABS|ROUND|XLOOKUP|INDEX|MATCH|IFERROR")
SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+')


def number_format(plan: Plan, name: str, plans: list[Plan], depth: int = 0) -> str:
    if given := plan.formats.get(name):
        return given
    values = plan.table[name].dropna()
    if name in plan.formulas and (inherited := formula_format(plan.formulas[name], values, plan, plans, depth)):
        return inherited
    return value_format(name, values, *plan.table.attrs.get("units", {}).get(name, ("", "")))


def figure_format(plan: Plan, index: int, plans: list[Plan]) -> str:
    figure = plan.figures[index]
    values = pd.Series([figure.value]).dropna()
    return figure.format or formula_format(figure.formula, values, plan, plans) or value_format(figure.label, values)


def value_format(name: str, values: pd.Series, before: str = "", after: str = "") -> str:
    if pd.api.types.is_datetime64_any_dtype(values):
        return "yyyy-mm-dd" if (values == values.dt.normalize()).all() else "yyyy-mm-dd hh:mm"
    if not pd.api.types.is_numeric_dtype(values) or pd.api.types.is_bool_dtype(values) or values.empty:
        return "General"
    if "%" in after:
        return "0.0%"
    is_whole = (values % 1 == 0).all()
    is_label = values.between(1900, 2100).all() or re.search(r"(?i)\b(id|no|code|zip)\b|号$", name)
    if not (before or after) and (is_label if is_whole else values.abs().max() < 0.1):
        return "0" if is_whole else "General"
    return "".join([f'"{before}"' * bool(before), "#,##0" if is_whole else "#,##0.00", f'"{after}"' * bool(after)])


def formula_format(formula: str, results: pd.Series, plan: Plan, plans: list[Plan], depth: int = 0) -> str | None:
    """A sum or a difference of amounts keeps their format, and so does a later date."""
    if depth > 4 or not pd.api.types.is_numeric_dtype(results):
        return None
    bare = re.sub(r'"[^"]*"|\{[^{}]*\}', "", formula.removeprefix("=")).upper()
    codes = [number_format(other, name, plans, depth + 1) for other, name in columns_in(formula, plan, plans)]
    amounts = [code for code in codes if "#" in code or "%" in code]
    is_dated = any("yy" in code for code in codes) or re.match(r"(DATE|TODAY)\(", bare)
    if is_dated and not amounts and len(results) and results.between(10_000, 80_000).all():
        return "yyyy-mm-dd"
    keeps_unit = all(map(KEEP_UNIT.fullmatch, re.findall(r"([A-Z.]+)\(", bare))) and not re.search("[/*^<>=]", bare)
    return amounts[0] if amounts and keeps_unit and (len(set(amounts)) == 1 or "IFS(" in bare) else None


def padded(code: str) -> str:
    """With a gap at the right. LibreOffice drops an indent there, where the next column has another format."""
    return SECTION.sub(lambda section: section[0] + "_)_)", code)


def is_text(plan: Plan, name: str) -> bool:
    values = plan.table[name]
    return not pd.api.types.is_numeric_dtype(values) or pd.api.types.is_bool_dtype(values)


def column_width(plan: Plan, name: str, code: str) -> float:
    """In characters."""
    values = plan.table[name].dropna()
    if pd.api.types.is_datetime64_any_dtype(values) or re.search("yy|dd", code):
        content = max(width_of(code) + 5 * len(re.findall("mmmm|dddd", code)), 10)
    elif is_text(plan, name):
        content = max((width_of(line) for text in values.unique() for line in str(text).splitlines()), default=0)
    else:
        largest = 0 if values.empty else values.abs().sum() if name in plan.totals else values.abs().max()
        digits = len(f"{largest * (100 if '%' in code else 1):,.0f}")
        content = digits + width_of(re.sub(r'#,##0|"|\[[^\]]*\]', "", code.partition(";")[0])) + 2
    return float(min(max(content + 3, min(width_of(name), 24) + 5, 10), WIDEST))
