"""Faults of a Word file or a PDF."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import docx
import pypdfium2 as pdfium
from faults import Fault, quoted
from ink import Box, Page, Run, hull, plain
from lettering import check_lettering
from pages import as_pdf

LEAST_SIZE = 7
TOLERANCE = 8
CAPTION = re.compile(
    r"(?:(Table|Tabelle|Tableau|Tabla|表)|Figure|Fig\.|Chart|Exhibit|Abbildung|Figura|图|図)"
    r" ?\d+(?:[.-]\d+)?(?:[.:：　]| [^a-z])"
)
NOTE_MARK = re.compile(r"[*†‡]|\d{1,3}(?!\d)")


@dataclass
class Line:
    text: str
    box: Box
    size: float
    is_bold: bool


@dataclass
class Body:
    """A page without its running head and foot."""

    number: int
    box: Box
    lines: list[Line]
    drawings: list[Box]


def check_paper(path: Path, *, is_word: bool) -> Iterator[Fault]:
    word = docx.Document(str(path)) if is_word else None
    margins = (
        [(one.page_width.pt, one.right_margin.pt) for one in word.sections if one.page_width and one.right_margin]
        if word
        else []
    )
    bodies = []
    for number, source in enumerate(pdfium.PdfDocument(as_pdf(path)), 1):
        page = Page(source, number)
        yield from (fault for _, fault in check_lettering(page, LEAST_SIZE))
        if fitting := [margin for width, margin in margins if abs(width - page.box.width) < 2]:
            yield from past_margin(page, page.box.right - min(fitting))
        drawings = [item.box for item in page.drawings if item.is_picture or page.box.share_in(item.box) < 0.9]
        bodies.append(Body(number, page.box, lines_of(page.runs), drawings))
    drop_running_heads(bodies)
    for body in bodies:
        if not body.lines and not body.drawings:
            yield Fault(
                "empty", body.number, "The page is blank. Take out the break or the empty paragraphs before it."
            )
    sizes = Counter(round(line.size) for body in bodies for line in body.lines for _ in line.text)
    headings = headings_of(word) if word else None
    for body, following in pairwise(bodies):
        if body.lines and (following.lines or following.drawings):
            yield from partings(body, following, sizes.most_common(1)[0][0], headings)


def headings_of(word: docx.document.Document) -> set[str]:
    styles = word.styles.element.xpath("w:style[w:pPr/w:outlineLvl/@w:val < 9]/@w:styleId")
    paragraphs = word.element.body.xpath("w:p")
    return {plain(one.text) for one in paragraphs if one.style in styles or one.xpath("w:pPr/w:outlineLvl[@w:val < 9]")}


def past_margin(page: Page, edge: float) -> Iterator[Fault]:
    def is_crossing(box: Box) -> bool:
        return box.right > edge + TOLERANCE and 0.1 * page.box.height < box.middle[1] < 0.9 * page.box.height

    things = [quoted(run.text) for run in page.runs if any(g.text.isalnum() and is_crossing(g.box) for g in run.glyphs)]
    # One that starts at the edge of the paper bleeds by design.
    things += ["A picture" for item in page.drawings if item.is_picture and item.box.left > 2 and is_crossing(item.box)]
    if things:
        yield Fault(
            "overflow", page.number, f"{things[0]} runs into the right margin. Make it, or its table, narrower."
        )


def lines_of(runs: list[Run]) -> list[Line]:
    rows: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        if rows and run.baseline - rows[-1][0].baseline < 0.5 * run.size:
            rows[-1].append(run)
        else:
            rows.append([run])
    return [
        Line(
            " ".join(run.text for run in sorted(row, key=lambda run: run.box.left)),
            hull(run.box for run in row),
            max(row, key=lambda run: len(run.text)).size,
            len(row) == 1 and "bold" in row[0].font.lower(),
        )
        for row in rows
    ]


def drop_running_heads(bodies: list[Body]) -> None:
    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", plain(line.text)), round(line.box.bottom / 4)

    repeated = Counter(key(line) for body in bodies for line in body.lines)
    for body in bodies:

        def is_within(box: Box, share: float, height: float = body.box.height) -> bool:
            return box.bottom < share * height or box.top > (1 - share) * height

        body.lines = [
            line
            for line in body.lines
            if not is_within(line.box, 0.065)
            and not (
                is_within(line.box, 0.11)
                and not CAPTION.match(line.text)
                and (repeated[key(line)] > 1 or not key(line)[0])
            )
        ]
        body.drawings = [box for box in body.drawings if not is_within(box, 0.085)]


def partings(body: Body, following: Body, usual_size: float, headings: set[str] | None) -> Iterator[Fault]:
    def is_heading(line: Line) -> bool:
        if headings is None:
            return line.size > 1.15 * usual_size and line.box.width < 0.8 * body.box.width
        # Automatic numbers are drawn, but are not in the paragraph's text.
        stands_out = line.is_bold or line.size > usual_size + 0.5
        return stands_out and not headings.isdisjoint({plain(line.text), plain(line.text).lstrip("0123456789")})

    def fault(line: Line, partner: str, page: int = body.number) -> Fault:
        return Fault("parted", page, f"{quoted(line.text)} is parted from {partner}. Keep them on one page.")

    # Footnotes come after the last line of the text.
    lines = [line for line in body.lines if line.size > 0.93 * usual_size or CAPTION.match(line.text)] or body.lines
    last, next_top = lines[-1], following.lines[0].box.top if following.lines else following.box.bottom
    ends_in_figure = any(box.bottom > last.box.bottom and box.height > 20 for box in body.drawings)
    opens_with_figure = any(box.top < next_top and box.height > 20 for box in following.drawings)
    is_cover = body.number == 1 and len(lines) < 10 and headings is None
    if ends_in_figure:
        first = following.lines[0] if following.lines and not opens_with_figure else None
        if (
            first
            and (caption := CAPTION.match(first.text))
            and not caption[1]
            and not is_beside_figure(first, following)
        ):
            yield fault(first, "its figure on the page before", following.number)
    elif has_small_text_under(last, body):
        return
    elif is_heading(last) and not is_cover and (headings is not None or len(lines) > 3):
        yield fault(last, "its figure on the next page" if opens_with_figure else "its text on the next page")
    elif (
        (caption := CAPTION.match(last.text)) and (caption[1] or opens_with_figure) and not is_beside_figure(last, body)
    ):
        yield fault(last, f"its {'table' if caption[1] else 'figure'} on the next page")
    elif opens_with_figure and not is_cover and last.box.bottom < 0.7 * body.box.height:
        heading = next(filter(is_heading, lines[-3:]), None)
        if heading and not (following.lines and next_top < 0.2 * body.box.height):
            yield fault(heading, "its figure on the next page, and leaves a gap")


def has_small_text_under(line: Line, body: Body) -> bool:
    """Such as a table. A footnote, which starts with its mark, does not count."""
    under = next((each for each in body.lines if each.box.top > line.box.bottom), None)
    return under is not None and under.box.top - line.box.bottom < 30 and not NOTE_MARK.match(under.text)


def is_beside_figure(line: Line, body: Body) -> bool:
    return any(
        box.height > 20 and -5 < max(line.box.top - box.bottom, box.top - line.box.bottom) < 30 for box in body.drawings
    )
