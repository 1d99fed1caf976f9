"""Prints a document: as text for a model, or as parts for a program."""

import json
import sys
from collections.abc import Iterable, Iterator

from reading import Document, Part

NOTE_LENGTH = 2000
MOST_NOTES = 8


def print_text(document: Document) -> None:
    print_json({"notes": notes_of(document), "image": document.image, "encoding": document.encoding})
    for text in with_headings(document.parts):
        sys.stdout.write(text)
        sys.stdout.flush()


def print_parts(document: Document, kind: str) -> None:
    print_json({"kind": kind, "notes": notes_of(document), "count": document.count})
    for part in document.parts:
        print_json({**vars(part), "ocr": part.ocr or None})


def print_json(fields: dict[str, object]) -> None:
    given = {name: value for name, value in fields.items() if value is not None}
    print(json.dumps(given, ensure_ascii=False), flush=True)


def notes_of(document: Document) -> list[str]:
    return [note[:NOTE_LENGTH] for note in document.notes[:MOST_NOTES]]


def with_headings(parts: Iterable[Part]) -> Iterator[str]:
    member, place, last = None, "", "\n\n"
    for part in parts:
        heading = ""
        if part.member != member:
            member, place = part.member, ""
            heading = f"# File: {member}\n" if member else ""
        if place_of(part) != place:
            place = place_of(part)
            heading += f"## {place}\n" if place else ""
        gap = "" if not heading or last == "\n\n" else "\n" if last.endswith("\n") else "\n\n"
        text = gap + heading + part.text
        last = (last + text[-2:])[-2:]
        yield text


def place_of(part: Part) -> str:
    if part.sheet is not None:
        return f"Sheet: {part.sheet}"
    return f"Slide {part.slide}" if part.slide else f"Page {part.page}" if part.page else ""
