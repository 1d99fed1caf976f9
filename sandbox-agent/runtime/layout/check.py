"""Finds faults of layout in PowerPoint, Word, Excel and PDF files. Exits with 1 if any, or 2 if it could not check."""

import argparse
import json
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "convert"))

from faults import Fault
from kinds import kind_of
from office import converted
from reading import Unreadable, explain

SHOWN_OF_A_KIND = 4
USUAL_TYPE = re.compile(rb"(?:ml\.document|ml\.presentation|presentation\.macroEnabled)\.main\+xml")


def faults_in(path: Path) -> Iterator[Fault]:
    # Each format's module is imported on need, since its library is slow to load.
    match kind := kind_of(str(path), path.name):
        case "pptx":
            from deck import check_deck

            return check_deck(in_usual_form(path, kind))
        case "xlsx":
            from book import check_book

            return check_book(path)
        case "docx" | "pdf":
            from paper import check_paper

            return check_paper(path if kind == "pdf" else in_usual_form(path, kind), is_word=kind == "docx")
    raise Unreadable("it is damaged, or is not a .pptx, .docx, .xlsx or .pdf file")


def in_usual_form(path: Path, kind: str) -> Path:
    """python-docx and python-pptx open no template, no Word file with macros, and nothing in the Strict format."""
    with zipfile.ZipFile(path) as archive:
        is_strict = b"purl.oclc.org/ooxml" in archive.read("_rels/.rels")
        is_usual = USUAL_TYPE.search(archive.read("[Content_Types].xml"))
    return path if is_usual and not is_strict else Path(converted(str(path), kind))


def place_of(path: Path, fault: Fault) -> str:
    return fault.place or f"{'slide' if path.suffix.lower().startswith(('.pp', '.pot')) else 'page'} {fault.page}"


def describe(path: Path, faults: list[Fault]) -> Iterator[str]:
    seen: Counter[tuple[int | None, str]] = Counter()
    for fault in faults:
        seen[fault.page, fault.kind] += 1
        if seen[fault.page, fault.kind] <= SHOWN_OF_A_KIND:
            yield f"{path}, {place_of(path, fault)}: {fault.kind}: {fault.message}"
    if more := sum(max(0, count - SHOWN_OF_A_KIND) for count in seen.values()):
        yield f"{path}: {more} more of those kinds on the same pages."
    if not faults:
        yield f"{path}: No faults found."


def main() -> int:
    parser = argparse.ArgumentParser(prog="check-layout", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--json", action="store_true", help="print a list of {file, place, page, kind, message}")
    arguments = parser.parse_args()
    status, listed = 0, []
    for path in arguments.files:
        try:
            if not path.is_file():
                raise Unreadable("there is no such file")
            faults = sorted(dict.fromkeys(faults_in(path)), key=lambda fault: fault.page or 0)
        except Exception as error:  # noqa: BLE001 - each library has errors of its own for a damaged file
            print(f"Cannot check {path}: {explain(error)}.", file=sys.stderr)
            status = 2
            continue
        status = max(status, int(bool(faults)))
        listed += [{"file": str(path), **vars(fault), "place": place_of(path, fault)} for fault in faults]
        if not arguments.json:
            print(*describe(path, faults), sep="\n")
    if arguments.json:
        print(json.dumps(listed, ensure_ascii=False))
    return status


if __name__ == "__main__":
    sys.exit(main())
