"""Draws a chart from a table with one row for each label."""

import argparse
import json

from brand import add_brand_options, load_brand
from charts import KINDS, draw, to_chart
from choices import choose
from common import Problem, output_path, run
from tables import add_table_options

MORE = '{"annotations": [{"x": "2025-03", "text": "Price rise"}], "lines": [{"y": 100, "text": "Target"}]}'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("output", help="a .png or .svg")
    parser.add_argument("--type", default="bar", help=", ".join(KINDS))
    parser.add_argument("--x", required=True)
    parser.add_argument("--y", action="append", required=True)
    parser.add_argument("--y2", action="append", help="drawn as a line against a second axis")
    parser.add_argument("--title")
    parser.add_argument("--unit")
    parser.add_argument("--unit2")
    parser.add_argument("--highlight", action="append", help="a label or a series")
    parser.add_argument("--sort", help="descending or ascending")
    parser.add_argument("--more", default="{}", help=f"any other options of a chart, as in '{MORE}'")
    add_table_options(parser)
    add_brand_options(parser)
    args, unknown = parser.parse_known_args()
    if unknown:
        choose(unknown[0].partition("=")[0], (f"--{name.replace('_', '-')}" for name in vars(args)), "option")

    given = {name: value for name, value in vars(args).items() if value is not None}
    path = output_path(given.pop("output"), ".png", ".svg")
    brand = load_brand(given.pop("theme", None), given.pop("template", None))
    try:
        spec = {**json.loads(given.pop("more")), **given}
    except (json.JSONDecodeError, TypeError):
        raise Problem(f"--more takes a JSON object, as in '{MORE}'.") from None
    path.write_bytes(draw(to_chart(spec), path.suffix[1:].lower(), brand=brand))
    print(f"Wrote {path}")


run(main)
