"""One page as text, with each table, field and picture where it stands."""

import re
from collections.abc import Iterator
from itertools import chain, groupby

import pypdfium2 as pdfium
from reading import Part, Request, count

from pdfs.forms import annotations, place
from pdfs.graphics import Graphics, descriptions_of, graphics_of
from pdfs.marks import apply_rules
from pdfs.scans import Scans
from pdfs.tables import lines_text, ruled_tables
from pdfs.words import Box, Line, PageText, bounds

#: Of a picture. A scan often carries a page number or a stamp as real text.
LITTLE_TEXT = 0.1
#: In square points. Smaller pictures are counted together.
SMALL_PICTURE = 400
MOST_PICTURES = 30
#: What a font gives that does not say which letters its shapes are.
NO_LETTER = re.compile(r"[\0\x01\x03-\x08\x0e-\x1f\ue000-\uefff\ufffd]")
MATHEMATICS = re.compile("[∑∏∫√∂∇\U0001d400-\U0001d7ff]")

type Block = Line | tuple[Box, str | None]


def page_parts(request: Request, page: pdfium.PdfPage, number: int, scans: Scans) -> Iterator[Part]:
    source = PageText(page)
    graphics = graphics_of(page, source.quarters)
    lost = len(NO_LETTER.findall(source.text))
    is_garbled = lost > len(source.text) / 5
    lines = [] if is_garbled else apply_rules(source, graphics.rules)
    is_drawn = is_garbled or (not lines and has_figures(graphics))
    if is_drawn:
        yield scans.page(page, number)
        graphics = Graphics()
    for box, text in annotations(request, page, number):
        place(lines, box.turned(source.quarters), text)
    if graphics.pictures:
        graphics.hide_text()
    frame = Box(*page.get_bbox()).turned(source.quarters)
    for is_line, run in groupby(blocks_of(request, number, frame, lines, graphics), lambda one: isinstance(one, list)):
        blocks = list(run)
        if is_line:
            text = lines_text([line for line in blocks if isinstance(line, list)])
            yield Part(NO_LETTER.sub("\ufffd", text), page=number)
        parts = (
            Part(made, page=number) if made else scans.picture(page, number, box.turned(-source.quarters))
            for box, made in (block for block in blocks if isinstance(block, tuple))
        )
        for part, same in groupby(parts):
            yield from [part] if part.text.startswith("[Not shown") else same
    remarks = [
        f"[Described as: {text}]" for text in (descriptions_of(page) if is_drawn or has_figures(graphics) else ())
    ]
    if lost and not is_garbled:
        remarks.append(request.left_out(f"{count(lost, 'sign')} that the PDF gives no letter for", page=number))
    if MATHEMATICS.search(source.text):
        remarks.append(request.left_out("the layout of this page's equations", page=number))
    yield Part("".join(f"{remark}\n" for remark in remarks), page=number)


def has_figures(graphics: Graphics) -> bool:
    return bool(graphics.pictures or graphics.shapes or graphics.panels)


def blocks_of(request: Request, number: int, frame: Box, lines: list[Line], graphics: Graphics) -> list[Block]:
    """A box without text is a picture that is yet to be looked at."""
    blocks: list[Block] = list(lines)
    tables = list(ruled_tables(lines, graphics.rules))
    for box, text in tables:
        inside = [isinstance(block, list) and box.holds(block[0].box) for block in blocks]
        blocks = [block for block, is_inside in zip(blocks, inside, strict=True) if not is_inside]
        blocks.insert(inside.index(True) if any(inside) else len(blocks), (box, f"\n{text}\n"))

    def text_area(box: Box) -> float:
        return sum(word.box.area for line in lines for word in line if box.holds(word.box))

    def name(box: Box, what: str) -> None:
        insert(blocks, (box, request.left_out(what, page=number) + "\n"))

    pictures = [box for box in graphics.pictures if frame.holds(box) or box.holds(frame)]
    large = [box for box in pictures if box.area >= SMALL_PICTURE][:MOST_PICTURES]
    for box in large:
        covered = text_area(box) / box.area
        if covered and graphics.has_text_layer():
            name(box, "the scan that this text was read from by OCR, which can mistake letters and digits")
        elif covered > LITTLE_TEXT:
            name(box, "a picture behind the text")
        else:
            insert(blocks, (box, None))
    if small := [box for box in pictures if box not in large]:
        name(small[0], count(len(small), "small picture"))
    panels = [box for box in graphics.panels[:200] if not any(table.holds(box) for table, _ in tables)]
    # A panel with text on it is a ground, such as a shaded row, unless it is one of several of different lengths.
    bare = (box for box in panels if box.area < frame.area / 2 and not text_area(box))
    is_chart = len({round(box.width) for box in panels}) > 3 or len({round(box.height) for box in panels}) > 3
    if drawing := next(chain(graphics.shapes, panels if is_chart else bare), None):
        name(drawing, "a drawing or chart")
    elif loose := loose_rules(graphics.rules, [table for table, _ in tables]):
        name(loose[0], "drawn lines or boxes")
    return blocks


def loose_rules(rules: list[Box], tables: list[Box]) -> list[Box]:
    """Upright ones outside tables, if there are enough to be more than a frame."""
    frames = [Box(table.left - 3, table.bottom - 3, table.right + 3, table.top + 3) for table in tables]
    loose = [rule for rule in rules if rule.height > rule.width and not any(frame.holds(rule) for frame in frames)]
    return loose if len(loose) > 3 else []


def insert(blocks: list[Block], block: tuple[Box, str | None]) -> None:
    """After the last line that stands above it."""
    box = block[0]
    boxes = [bounds(other) if isinstance(other, list) else other[0] for other in blocks]
    above = [index for index, other in enumerate(boxes) if other.bottom + other.height / 2 > box.top]
    in_column = [index for index in above if boxes[index].gap_to(box) < 0] or above
    blocks.insert(min(in_column, key=lambda index: boxes[index].bottom) + 1 if in_column else 0, block)
