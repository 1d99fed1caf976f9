"""Faults of a PowerPoint file."""

import tempfile
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
from faults import Fault, Kind, quoted
from ink import Box, Page, Run, hull, plain
from lettering import check_lettering
from pages import as_pdf
from pptx import Presentation
from shapes import Shape, shapes_of

# On a slide of the usual height.
LEAST_SIZE, STATEMENT_SIZE, USUAL_HEIGHT = 9, 26, 540
TOLERANCE, SHADOW_REACH = 3, 10
TITLES, FURNITURE = ("title", "ctrTitle"), ("dt", "ftr", "sldNum", "hdr")
MOST_NAMED_BARS = 20

type Found = Iterator[tuple[Kind, str]]


def check_deck(path: Path) -> Iterator[Fault]:
    deck = Presentation(str(path))
    document = pdfium.PdfDocument(as_powerpoint_shows(path, deck))
    for number, slide in enumerate(deck.slides, 1):
        page = Page(document[number - 1], number)
        page.runs = [run for run in page.runs if not is_shadow(run, page)]
        shapes = shapes_of(slide, page)
        found = [*overflows(shapes, page), *overlaps(shapes, page), *unfilled(shapes), *lost_labels(shapes, page)]
        if number > 1 and slide.slide_layout.element.get("type") not in ("title", "secHead"):
            found += emptiness(shapes, page)
        yield from (Fault(kind, number, message) for kind, message in found)
        for run, fault in check_lettering(page, LEAST_SIZE * page.box.height / USUAL_HEIGHT):
            # What runs off the slide has been named once for its whole shape.
            if fault.kind != "overflow" or not any(
                glyph in shape.glyphs for shape in shapes for glyph in run.glyphs[:3]
            ):
                yield fault


def as_powerpoint_shows(path: Path, deck: Any) -> Path:
    """LibreOffice shrinks text to fit as it draws. PowerPoint does so only once someone types in that box."""
    parts = [*deck.slides, *deck.slide_masters, *(one for master in deck.slide_masters for one in master.slide_layouts)]
    shrinking = [found for part in parts for found in part.element.xpath(".//a:normAutofit[not(@fontScale)]")]
    if not shrinking:
        return as_pdf(path)
    for setting in shrinking:
        setting.tag = setting.tag.replace("normAutofit", "noAutofit")
        setting.attrib.clear()
    with tempfile.NamedTemporaryFile(suffix=".pptx") as copy:
        deck.save(copy.name)
        return as_pdf(copy.name)


def is_shadow(run: Run, page: Page) -> bool:
    """LibreOffice draws a shape's shadow with a copy of its text, which the shape then covers."""
    twins = (one for one in page.runs if one.text == run.text and one.box.beyond(run.box)[0] < SHADOW_REACH)
    return any(
        run.glyphs[0].layer < item.layer < twin.glyphs[0].layer and twin.box.share_in(item.box) > 0.5
        for twin in twins
        if twin is not run
        for item in page.drawings
    )


def name_of(shape: Shape) -> str:
    if shape.figure or not shape.text:
        return f"the {shape.figure or 'shape'} {quoted(shape.source.name)}"
    return quoted(shape.text)


def overflows(shapes: list[Shape], page: Page) -> Found:
    for index, shape in enumerate(shapes):
        # Pictures and plain shapes often bleed off the edge by design.
        is_whole = shape.figure in ("chart", "table") or shape.undrawn
        parts = [glyph.box for glyph in shape.glyphs] + ([shape.box] if is_whole else [])
        distance, side = hull(parts).beyond(page.box) if parts else (0, "")
        if shape.figure == "picture" and shape.box.share_in(page.box) < 0.85 > page.box.share_in(shape.box) * 2:
            distance, side = shape.box.beyond(page.box)
        if distance > 1:
            yield (
                "overflow",
                f"{name_of(shape)} runs off the {side} of the slide. Shorten it, move it, or split the slide.",
            )
        elif shape.glyphs and not shape.figure and (frame := frame_of(shape, shapes[:index])):
            distance, side = shape.ink.beyond(frame)
            # No one sees half a line pass an edge that is not drawn.
            is_unmarked = frame is shape.box and not shape.is_drawn
            if distance > max(TOLERANCE, is_unmarked * shape.glyphs[0].size / 2):
                where = f"{distance:.0f} pt past the {side} of its box"
                yield "overflow", f"{name_of(shape)} runs {where}. Shorten it, enlarge the box, or split the slide."


def frame_of(shape: Shape, below: list[Shape]) -> Box | None:
    """What its text has to stay in. A box that follows its text, or that does not wrap, only has the card under it."""
    if shape.is_drawn or not shape.has("p:txBody/a:bodyPr[@wrap='none' or a:spAutoFit]"):
        return shape.box
    cards = [other.box for other in below if other.is_drawn and shape.box.share_in(other.box) > 0.9]
    return min(cards, key=lambda box: box.area, default=None)


def overlaps(shapes: list[Shape], page: Page) -> Found:
    """One thing wholly on another, such as a caption on a photograph, is meant. Half on it is not."""

    def extent(shape: Shape) -> Box:
        if shape.figure == "table" and shape.glyphs:
            return hull([shape.box, shape.ink])
        return shape.box if shape.figure else shape.ink

    solid = [shape for shape in shapes if (shape.figure or shape.glyphs) and page.box.share_in(shape.box) < 0.9]
    for under, over in combinations(solid, 2):
        if not (under.figure or over.figure):
            continue
        shares = sorted([extent(under).share_in(extent(over)), extent(over).share_in(extent(under))])
        is_on_table = "table" in (under.figure, over.figure) and "picture" not in (under.figure, over.figure)
        if shares[1] > 0.1 and (shares[1] < 0.95 or shares[0] > 0.5 or is_on_table):
            yield "overlap", f"{name_of(over)} lies over {name_of(under)}. Move or resize one of them."


def unfilled(shapes: list[Shape]) -> Found:
    for shape in shapes:
        is_blank = shape.has("self::p:sp") and not shape.text and not shape.has("p:spPr/a:blipFill|.//a:fld")
        if shape.role and shape.role not in FURNITURE and is_blank:
            yield "placeholder", f"The placeholder {quoted(shape.source.name)} is empty. Fill it in or delete it."


def lost_labels(shapes: list[Shape], page: Page) -> Found:
    """An axis that lacks room shortens its labels or skips some, and then no one can tell which bar is which."""
    for shape in (shape for shape in shapes if shape.figure == "chart"):
        chart = shape.source.chart.element
        if not any(item.box.share_in(shape.box) > 0.5 for item in page.drawings):
            yield "empty", f"{name_of(shape)} draws nothing. Give it figures."
            continue
        if not chart.xpath(".//c:catAx[not(c:delete[not(@val='0')] or c:tickLblSkip or c:tickLblPos[@val='none'])]"):
            continue
        labels = chart.xpath("(.//c:barChart/c:ser/c:cat)[1]//c:strCache/c:pt/c:v/text()")
        drawn = plain("".join(run.text for run in page.runs if run.box.share_in(shape.box) > 0.3))
        lost = [label for label in labels if plain(label) not in drawn]
        if lost and len(labels) <= MOST_NAMED_BARS:
            which = f"{len(lost)} of its {len(labels)} labels, such as {quoted(lost[0])}"
            yield "clipped", f"{name_of(shape)} cuts or drops {which}. Shorten them, or lay the bars on their side."


def emptiness(shapes: list[Shape], page: Page) -> Found:
    height, width = page.box.height, page.box.width
    texts = [shape for shape in shapes if shape.glyphs and shape.role not in FURNITURE and not shape.figure]
    title = next((shape for shape in texts if shape.role in TITLES), None)
    title = title or next((shape for shape in texts if shape.ink.bottom < height / 4), None)
    is_large = [shape for shape in texts if max(g.size for g in shape.glyphs) >= STATEMENT_SIZE * height / USUAL_HEIGHT]
    # A divider, a quotation or a big number is sparse on purpose: large type, near the middle.
    if any(0.3 * height < shape.ink.middle[1] < 0.75 * height and is_alone(shape, title) for shape in is_large):
        return
    room = Box(0.05 * width, title.ink.bottom if title else 0.08 * height, 0.95 * width, 0.92 * height)
    content = [
        shape.box if shape.figure or shape.is_drawn else shape.ink
        for shape in shapes
        if (shape.figure or shape.is_drawn or shape in texts) and shape is not title
        if shape.figure or page.box.share_in(shape.box) < 0.9
    ]
    # A source line or a logo at the foot does not fill what lies above it.
    content = [box for box in content if box.top < 0.85 * height and box.bottom > room.top]
    used = hull(content) if content else Box(0, 0, 0, 0)
    if used.height < 0.34 * room.height or used.area < 0.15 * room.area:
        filled = f"Its content covers {room.share_in(used):.0%} of the room under the title"
        yield "empty", f"{filled}. Add a chart, table or picture, choose a layout that suits it, or join two slides."


def is_alone(shape: Shape, title: Shape | None) -> bool:
    """Not just a list in the large type that PowerPoint's own template has."""
    is_list = shape.role == "body" and shape.ink.top < shape.box.top + 20 and shape.ink.height < shape.box.height / 2
    return shape is title or not is_list
