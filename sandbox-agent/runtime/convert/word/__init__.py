"""Reads Word's XML itself, as a stream: the libraries drop equations, numbering or the values of forms in silence."""

import re
from collections.abc import Iterator

from lxml import etree
from ooxml import PackagePart, attribute, main_part, tag
from reading import Document, Part, Request

from word.body import Body
from word.styles import Styles

ASIDES = {"footnotes": "Footnotes", "endnotes": "Endnotes", "comments": "Comments"}
TRACKED = re.compile(rb"<\w{1,9}:(?:ins|del|moveFrom|moveTo)[ >]")


def read(request: Request) -> Document:
    main = main_part(request.path)
    notes = ["Word document."]
    if has_tracked_changes(main):
        listed = "" if request.whole else " Each is named after its paragraph or table."
        notes.append(f"It has tracked changes, shown as if accepted.{listed}")
    return Document(notes, map(Part, texts(request, main)))


def has_tracked_changes(main: PackagePart) -> bool:
    with main.archive.open(main.name) as xml:
        last = b""
        while chunk := xml.read(2**20):
            if TRACKED.search(last[-32:] + chunk):
                return True
            last = chunk
    return False


def texts(request: Request, main: PackagePart) -> Iterator[str]:
    styles = Styles(main)
    yield from body_texts(Body(request, main, styles), main)
    for kind, title in ASIDES.items():
        if listed := [line for part in main.related(kind) for line in asides(Body(request, part, styles), part, kind)]:
            yield f"\n## {title}\n{''.join(listed)}"
    margins = [Body(request, part, styles).one_line(part.root) for part in main.related("header", "footer")]
    if listed := [f"{text}\n" for text in dict.fromkeys(margins) if text]:
        yield f"\n## Headers and footers\n{''.join(listed)}"


def body_texts(body: Body, main: PackagePart) -> Iterator[str]:
    options = {"resolve_entities": False, "remove_comments": True, "huge_tree": True}
    for _, element in etree.iterparse(main.archive.open(main.name), tag=("{*}p", "{*}tbl", "{*}body"), **options):
        parent = element.getparent()
        if tag(element) == "body":
            yield body.blocks(element)
        elif tag(parent) == "body":
            done = [*reversed(list(element.itersiblings(preceding=True))), element]
            yield body.blocks(done)
            # The parser may still be adding to the last, so that one is only emptied.
            for block in done:
                block.clear()
            element.tag = "read"
            del parent[: len(done) - 1]


def asides(body: Body, part: PackagePart, kind: str) -> Iterator[str]:
    for entry in part.root:
        if text := body.one_line(entry):
            author = attribute(entry, "author")
            yield f"{body.styles.note_mark(kind, entry)}: {f'{author}: ' if author else ''}{text}\n"
