"""Turns Markdown into a PowerPoint deck whose text, tables and charts can be edited."""

import argparse
from datetime import UTC, datetime
from pathlib import Path

from brand import add_brand_options, load_brand
from common import output_path, run
from deck import Deck
from outline import read_outline
from template import Template


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("markdown")
    parser.add_argument("output", help="a .pptx")
    add_brand_options(parser, "pptx")
    args = parser.parse_args()

    path = output_path(args.output, ".pptx")
    template = Template(load_brand(args.theme, args.template, "pptx"))
    deck = Deck(template, read_outline(Path(args.markdown)))
    about = template.deck.core_properties
    about.title, about.author, about.last_modified_by, about.comments = deck.title[:255], "", "", ""
    about.created = about.modified = datetime.now(UTC)
    template.deck.save(path)
    for remark in deck.remarks:
        print(f"Note: {remark}")
    print(f"Wrote {path}, with {len(template.deck.slides)} slides")


run(main)
