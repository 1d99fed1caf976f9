"""Turns tables into a formatted Excel workbook, with live formulas and charts."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import xlsxwriter
from book_plan import FIGURES_ROW, Plan, blamed, read_plans
from book_sheet import SheetWriter
from book_styles import Styles
from brand import Brand, add_brand_options, load_brand
from common import CJK, Problem, output_path, run
from office_package import Package
from sheet_cells import Book, ErrorValue
from stored_values import store_values


def write(plans: list[Plan], brand: Brand, path: Path) -> None:
    is_chinese = any(CJK.search(str(text)) for plan in plans for text in [plan.name, *plan.table])
    styles = Styles(brand, is_chinese)
    options = {"use_future_functions": True, "remove_timezone": True, "default_format_properties": styles.base}
    with xlsxwriter.Workbook(path, options) as book:
        book.set_properties({"title": plans[0].spec.text("title")})
        for plan in plans:
            with blamed(plan.name):
                SheetWriter(book, plan, plans, styles).write()


def take_results(plans: list[Plan], path: Path) -> None:
    book = Book(Package(path))
    for plan in (plan for plan in plans if plan.formulas or plan.figures):
        values = book.sheet(plan.name).values()
        # Rows and columns count from 1 there.
        shown = [value for (row, _), value in sorted(values.items()) if row == FIGURES_ROW + 1 and value is not None]
        for figure, value in zip(plan.figures, shown, strict=False):
            figure.value = value if figure.formula else figure.value
        for name in plan.formulas:
            column = plan.position(name) + 1
            results = [values.get((row + 1, column)) for row in range(plan.top + 1, plan.last + 1)]
            results = [None if value == "" or isinstance(value, ErrorValue) else value for value in results]
            plan.table[name] = pd.Series(results, dtype=float if set(results) == {None} else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", help="a JSON list of sheets")
    parser.add_argument("output", help="an .xlsx")
    add_brand_options(parser)
    args = parser.parse_args()

    path, brand = output_path(args.output, ".xlsx"), load_brand(args.theme, args.template)
    try:
        sheets = json.loads(Path(args.spec).read_text("utf-8-sig"))
    except ValueError as error:
        raise Problem(f"{args.spec} is not JSON: {error}") from None
    if not (isinstance(sheets, list) and sheets and all(isinstance(sheet, dict) for sheet in sheets)):
        raise Problem(f'{args.spec} must be a list of sheets, such as [{{"name": "Sales", "data": "sales.csv"}}].')
    plans = read_plans(sheets, Path(args.spec).parent)
    if any(plan.source and path.exists() and path.samefile(plan.source) for plan in plans):
        raise Problem(f"{path} is also where the data comes from. Give the new workbook another name.")
    # Until its formulas are computed, the file shows 0 for each, so it must not be found under its name.
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.xlsx")
        write(plans, brand, draft)
        notes = store_values(draft)
        # Formats, widths and axes depend on the results, so it is written again once they are known.
        if any(plan.formulas or plan.figures for plan in plans):
            take_results(plans, draft)
            write(plans, brand, draft)
            notes = store_values(draft)
        shutil.copyfile(draft, path)
    print(f"Wrote {path}, with the sheets {', '.join(plan.name for plan in plans)}", *notes, sep="\n", flush=True)
    checked = subprocess.run(["check-layout", path], capture_output=True, text=True, check=False)
    if checked.returncode:
        sys.exit((checked.stdout + checked.stderr).strip())


run(main)
