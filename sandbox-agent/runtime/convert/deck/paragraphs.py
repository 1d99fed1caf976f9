"""The text of a shape or a table on a slide."""

from collections.abc import Iterator, Sequence

from grid import Cell, table
from maths import equation
from numerals import numeral
from ooxml import Element, PackagePart, attribute, children, find, tag
from signs import Look, in_font, join_runs

BULLETS = ("{*}buNone", "{*}buChar", "{*}buBlip", "{*}buAutoNum")
SCHEMES = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1": "chineseCounting",
}
PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def body_text(body: Element | None, part: PackagePart, inherited: Sequence[Element | None] = ()) -> str:
    """`inherited` has the list styles of the layout and the master, which may number the paragraphs."""
    lines = []
    counted: dict[int, tuple[tuple[str, str], int]] = {}
    for paragraph in children(body):
        if tag(paragraph) != "p" or not (text := join_runs(runs(paragraph, part)).strip()):
            continue
        own = find(paragraph, "pPr")
        level = int(attribute(own, "lvl") or 0)
        sources = [own, *(find(style, f"lvl{level + 1}pPr") for style in (find(body, "lstStyle"), *inherited))]
        bullet = next((mark for one in sources if one is not None for mark in one.iterchildren(*BULLETS)), None)
        scheme = (attribute(bullet, "type"), attribute(bullet, "startAt") or "1")
        before, number = counted.get(level, (None, 0))
        number = number + 1 if before == scheme else int(scheme[1])
        counted = {at: state for at, state in counted.items() if at < level} | {level: (scheme, number)}
        lines.append(f"{'  ' * level}{label(number, scheme[0])}{text}\n")
    return "".join(lines)


def label(number: int, scheme: str) -> str:
    style = next((style for start, style in SCHEMES.items() if scheme.startswith(start)), "decimal")
    pattern = next((pattern for end, pattern in PUNCTUATION.items() if scheme.endswith(end)), "{}.")
    return f"{pattern.format(numeral(number, style))} " if scheme else ""


def runs(paragraph: Element, part: PackagePart) -> Iterator[tuple[str, Look]]:
    for element in children(paragraph):
        name = tag(element)
        if name in ("r", "fld"):
            properties = find(element, "rPr")
            text = in_font(element.findtext("{*}t") or "", attribute(find(properties, "latin"), "typeface"))
            font = attribute(find(properties, "sym"), "typeface")
            text = "".join(in_font(letter, font) if "\uf000" <= letter <= "\uf0ff" else letter for letter in text)
            link = part.link(find(properties, "hlinkClick"))
            is_named = not link or not link.external or link.target in text
            yield text if is_named or not link else f"[{text}]({link.target})", look(properties)
        elif name == "br":
            yield "\n", ""
        elif name == "m":
            yield equation(element), "equation"


def look(properties: Element | None) -> Look:
    if baseline := float(attribute(properties, "baseline").rstrip("%") or 0):
        return "raised" if baseline > 0 else "lowered"
    return "struck" if attribute(properties, "strike") in ("sngStrike", "dblStrike") else ""


def table_text(element: Element, part: PackagePart) -> str:
    cells = [
        Cell(
            body_text(find(cell, "txBody"), part),
            row,
            column,
            int(cell.get("rowSpan", 1)),
            int(cell.get("gridSpan", 1)),
        )
        for row, line in enumerate(element.iterchildren("{*}tr"))
        for column, cell in enumerate(line.iterchildren("{*}tc"))
        if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}
    ]
    return f"\n{table(cells)}\n"
