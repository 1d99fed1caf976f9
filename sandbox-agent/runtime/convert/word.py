"""Reads the XML itself: python-docx leaves out tracked insertions, content controls, text boxes and footnotes."""

import re
import zipfile

from lxml import etree

from result import View, count, table

PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties, what a tracked change removed, and the copy of a text box for older programs.
UNSEEN = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
ASIDES = {"footnotes": "Footnotes", "endnotes": "Endnotes", "comments": "Comments"}


def view(path):
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        parts = {
            match[1]: etree.fromstring(archive.read(name), PARSER)
            for name in names
            if (match := re.fullmatch(r"word/(\w+)\.xml", name))
        }
    body = next(root for root in parts.values() if tag(root) == "document")
    notes = ["Word document."]
    if body.find(".//{*}ins") is not None or body.find(".//{*}del") is not None:
        notes.append("It has tracked changes, shown as if accepted.")
    if pictures := sum(name.startswith("word/media/") and not name.endswith("/") for name in names):
        notes.append(f"Not shown: {count(pictures, 'picture')}. Unzip the file to find them in word/media/.")
    return View(notes, lines(body, parts))


def lines(body, parts):
    # A style's id is in the author's language; its name is always English.
    styles = parts["styles"].iterfind("{*}style") if "styles" in parts else ()
    names = {attribute(style, "styleId"): attribute(style.find("{*}name"), "val").lower() for style in styles}
    yield from blocks(body, names)
    for part, title in ASIDES.items():
        entries = [(attribute(entry, "id"), flat_text(entry)) for entry in parts.get(part, ())]
        if listed := [f"[^{part[0]}{number}]: {text}\n" for number, text in entries if text]:
            yield from [f"\n## {title}\n", *listed]
    margins = [flat_text(root) for root in parts.values() if tag(root) in ("hdr", "ftr")]
    if listed := [f"{text}\n" for text in dict.fromkeys(margins) if text]:
        yield from ["\n## Headers and footers\n", *listed]


def blocks(parent, styles):
    for element in parent:
        if tag(element) == "p":
            if text := inline_text(element).strip():
                yield f"{marker(element, styles)}{text}\n"
        elif tag(element) == "tbl":
            rows = (row for row in within(element, "tr") if row.find("{*}trPr/{*}del") is None)
            yield from ["\n", *table(map(cells, rows)), "\n"]
        elif tag(element) not in UNSEEN:
            yield from blocks(element, styles)


def within(parent, name):
    """Through wrappers such as content controls, but not into nested tables."""
    for element in parent:
        yield from [element] if tag(element) == name else within(element, name)


def cells(row):
    texts = []
    for cell in within(row, "tc"):
        span = int(attribute(cell.find("{*}tcPr/{*}gridSpan"), "val") or 1)
        texts += [flat_text(cell)] + [""] * (span - 1)
    return texts


def marker(paragraph, styles):
    style = styles.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), "")
    if heading := re.fullmatch(r"title|heading (\d)", style):
        return "#" * int(heading[1] or 1) + " "
    if paragraph.find("{*}pPr/{*}numPr") is not None or style.startswith(("list bullet", "list number")):
        return "  " * int(attribute(paragraph.find("{*}pPr/{*}numPr/{*}ilvl"), "val") or 0) + "- "
    return ""


def inline_text(element):
    name = tag(element)
    if name == "t":
        return element.text or ""
    if name in ("footnoteReference", "endnoteReference", "commentReference"):
        return f"[^{name[0]}{attribute(element, 'id')}]"
    if name in UNSEEN:
        return ""
    return SIGNS.get(name) or "".join(map(inline_text, element)) + ("\n" if name == "p" else "")


def flat_text(element):
    return " ".join(inline_text(element).split())


def tag(element):
    return str(element.tag).rpartition("}")[2]


def attribute(element, name):
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), "")


def read(request):
    return view(request.path)
