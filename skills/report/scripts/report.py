"""Turns Markdown into a Word document, and that into a PDF."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from brand import add_brand_options, load_brand
from common import Problem, output_path, run
from contents import add_contents
from figures import Drawing
from finishing import finish
from manuscript import plain_text, read_manuscript
from stationery import open_stationery
from typeset import typeset

# Wider than a page: shrunk to fit, its letters are as large as a table's.
CHART_INCHES = (7.2, 3.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("markdown", type=Path)
    parser.add_argument("outputs", nargs="+", help=".docx or .pdf")
    parser.add_argument("--letter", action="store_true", help="US Letter instead of A4. A template keeps its own")
    add_brand_options(parser, "docx")
    args = parser.parse_args()

    paths = [output_path(output, ".docx", ".pdf") for output in args.outputs]
    brand = load_brand(args.theme, args.template, "docx")
    if brand.template and any(path.resolve() == brand.template.resolve() for path in paths):
        raise Problem(f"The report would overwrite its template, {brand.template}. Give it another name.")
    manuscript = read_manuscript(args.markdown, Drawing(brand, args.markdown.parent, "png", CHART_INCHES))
    title, subtitle = plain_text(manuscript.title), plain_text(manuscript.subtitle)
    stationery = open_stationery(brand, title, subtitle, manuscript.chinese, args.letter)
    with TemporaryDirectory() as name:
        word, pdf = Path(name) / "report.docx", Path(name) / "report.pdf"

        def render() -> Path:
            stationery.document.save(str(word))
            result = subprocess.run(["office-convert", word, pdf], capture_output=True, text=True, check=False)
            if result.returncode != 0:
                raise Problem(result.stderr.strip())
            return pdf

        blocks, footnotes = typeset(manuscript, stationery, Path(name))
        finish(blocks, footnotes, stationery, manuscript.chinese)
        add_contents(blocks, stationery, render)
        stationery.document.save(str(word))
        for path in paths:
            shutil.copyfile(render() if path.suffix.lower() == ".pdf" else word, path)
            print(f"Wrote {path}")
    check_layout(min(paths, key=lambda path: path.suffix.lower()))


def check_layout(path: Path) -> None:
    result = subprocess.run(["check-layout", path], capture_output=True, text=True, check=False)
    sys.stdout.write(result.stdout + result.stderr)


run(main)
