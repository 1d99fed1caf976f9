"""Converts a document to the format that OUT's extension names, with formulas computed.

Macros never run, and linked files are never fetched.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from job import FILTERS, OFFICE, Job, Problem

from client import ask_engine

PICTURES = {"png": "-png", "jpg": "-jpeg", "jpeg": "-jpeg"}
FORMATS = sorted({*PICTURES, *(name for filters in FILTERS.values() for name in filters)})
PICTURE_PIXELS = 1568
# Hidden slides too, so that page N is slide N.
PDF_OPTIONS: dict[str, str | int] = {"ExportHiddenSlides": True, "ExportBookmarks": True, "UseTaggedPDF": True}


def page_range(text: str) -> range:
    found = re.fullmatch(r"(\d{1,6})(?:[-–](\d{1,6}))?", text.replace(" ", ""))
    pages = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
    if not pages or pages[0] < 1:
        raise argparse.ArgumentTypeError(f'"{text}" is not a page, such as 3, or a range, such as 2-5')
    return pages


def pdf_option(text: str) -> tuple[str, str | int]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'"{text}" is not Name=value')
    return name, int(value) if value.isdecimal() else {"true": True, "false": False}.get(value.lower(), value)


def draw(pdf: Path, kind: str, pages: range, folder: Path) -> list[Path]:
    folder.mkdir()
    command = ["/perdure/agent/on-need/bin/pdftoppm", PICTURES[kind], "-scale-to", str(PICTURE_PIXELS)]
    limits = ["-f", str(pages[0]), "-l", str(pages[-1])]
    done = subprocess.run([*command, *limits, pdf, folder / "page"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Problem(f"could not be drawn. {''.join(done.stderr.strip().splitlines()[-1:])}")
    return sorted(folder.iterdir())


def convert(source: Path, target: Path, pages: range | None, options: dict[str, str | int], folder: Path) -> None:
    wanted = target.suffix[1:].lower()
    is_picture = wanted in PICTURES
    if is_picture:
        pages = pages or range(1, 2)
    if pages:
        options["PageRange"] = f"{pages[0]}-{pages[-1]}"
    # On a copy, LibreOffice leaves no lock file beside the original, and a relative link leads nowhere.
    (folder / "in").mkdir()
    copy = Path(shutil.copyfile(source, folder / "in" / source.name))
    made = folder / f"out.{'pdf' if is_picture else wanted}"
    with copy.open("rb") as file:
        start = file.read(5)
    if not start:
        raise Problem("is empty.")
    if start != b"%PDF-":
        job: Job = {"source": str(copy), "target": str(made), "options": PDF_OPTIONS | options}
        ask_engine(job)
    elif not is_picture:
        raise Problem("is a PDF, which can only become pictures. pdftotext gives its text.")
    if not is_picture or not pages:
        return place(made, target)
    pdf, within = (made, range(1, len(pages) + 1)) if made.exists() else (copy, pages)
    pictures = draw(pdf, wanted, within, folder / "pages")
    for page, picture in zip(pages, pictures, strict=False):
        place(picture, target if len(pages) == 1 else target.with_stem(f"{target.stem}-{page}"))


def place(made: Path, target: Path) -> None:
    """Whole or not at all, since the target may be the source."""
    real = target.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    draft = real.with_name(f".office-convert-{os.getpid()}")
    try:
        shutil.copyfile(made, draft)
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)
    finally:
        draft.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="office-convert", description=__doc__)
    parser.add_argument("source", type=Path, metavar="IN")
    parser.add_argument("target", type=Path, metavar="OUT", help=f"ends in one of {', '.join(FORMATS)}")
    pages_help = "for a PDF or pictures. A picture is of page 1 otherwise; several are OUT-2.png, OUT-3.png and so on"
    parser.add_argument("--pages", type=page_range, metavar="A-B", help=pages_help)
    option_help = "one of LibreOffice's options for PDFs, such as SinglePageSheets=true"
    parser.add_argument(
        "--option", type=pdf_option, action="append", default=[], metavar="Name=value", help=option_help
    )
    given = parser.parse_args()
    wanted = given.target.suffix[1:].lower()
    if wanted not in FORMATS:
        parser.error(f"OUT must end in one of {', '.join(FORMATS)}")
    if (given.pages or given.option) and wanted not in ("pdf", *PICTURES):
        parser.error("--pages and --option are only for a PDF or pictures")
    if not given.source.is_file():
        sys.exit(f"office-convert: There is no file {given.source}.")
    if not os.path.isdir(OFFICE) and subprocess.run(["/perdure/agent/bin/need", "office"], check=False).returncode:
        sys.exit(1)
    try:
        with tempfile.TemporaryDirectory(prefix="office-convert-", dir="/tmp") as folder:
            convert(given.source, given.target, given.pages, dict(given.option), Path(folder))
    except Problem as problem:
        sys.exit(f"office-convert: {given.source.name} {problem}")
    except OSError as error:
        sys.exit(f"office-convert: {error}")


if __name__ == "__main__":
    main()
