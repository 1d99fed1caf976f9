"""Describes a table, or summarises it by groups."""

import argparse

import pandas as pd

from common import Problem, output_path, run
from tables import add_table_options, column_of, read_table, table_options

MEASURES = ("sum", "mean", "median", "min", "max")
PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}


def describe(table):
    print(f"{len(table)} rows, {table.duplicated().sum()} of them duplicates")
    for name, values in table.items():
        if pd.api.types.is_numeric_dtype(values):
            facts = "number, " + ", ".join(f"{measure} {values.agg(measure):.12g}" for measure in MEASURES)
        elif pd.api.types.is_datetime64_any_dtype(values):
            facts = f"date, {values.min():%Y-%m-%d} to {values.max():%Y-%m-%d}"
        else:
            common = ", ".join(f"{value[:40]!r} ×{count}" for value, count in values.value_counts().head(6).items())
            facts = f"text, {values.nunique()} distinct: {common}"
        print(f"- {name}: {facts}; {values.isna().sum()} missing")


def group_key(table, given):
    name, _, period = given.rpartition(":")
    if period not in PERIODS:
        name = column_of(table, given)
        if name in table.attrs["unfilled"]:
            raise Problem(f'Ambiguous: an empty "{name}" may mean the one above. Give --fill "{name}" if so, or --fill none.')
        return table[name]
    dates = table[column_of(table, name)]
    if not pd.api.types.is_datetime64_any_dtype(dates):
        raise Problem(f'"{name}" does not hold only dates.')
    return dates.dt.to_period(PERIODS[period]).rename(period)


def summarise(table, args):
    keys = [group_key(table, given) for given in args.by] or [pd.Series("all", table.index, name="group")]
    groups = table.groupby(keys, dropna=False)
    figures = {"rows": groups.size()}
    for measure in MEASURES:
        for given in getattr(args, measure):
            name = column_of(table, given, numeric=True)
            # A group with no values has no sum, which is not the same as a sum of 0.
            figures[f"{measure} of {name}"] = groups[name].sum(min_count=1) if measure == "sum" else groups[name].agg(measure)
            # Beside the figure, so that it is not lost with the notes.
            if errors := table.attrs["errors"].get(name):
                figures[f"errors in {name}"] = pd.Series(table.index.isin(errors)).groupby(keys, dropna=False).sum()
    return pd.DataFrame(figures).reset_index()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--by", action="append", default=[], help="a column; for dates also COLUMN:month and so on")
    for measure in MEASURES:
        parser.add_argument(f"--{measure}", action="append", default=[], metavar="COLUMN")
    parser.add_argument("--save", help="write the summary, or else the clean table, as CSV")
    add_table_options(parser)
    args = parser.parse_args()

    table = read_table(args.file, **table_options(vars(args)))
    if args.by or any(getattr(args, measure) for measure in MEASURES):
        table = summarise(table, args)
        print(table.head(200).to_csv(index=False, float_format="%.12g"), end="")
        if len(table) > 200:
            print(f"and {len(table) - 200} more rows")
    else:
        describe(table)
    if args.save:
        table.to_csv(output_path(args.save, ".csv"), index=False, float_format="%.15g")


run(main)
