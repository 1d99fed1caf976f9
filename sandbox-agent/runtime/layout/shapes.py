"""A slide's shapes, each with the letters that the rendering drew for it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ink import Box, Glyph, Page, hull, plain

EMU_PER_POINT = 12700
FILLS = "a:solidFill or a:gradFill or a:pattFill or a:blipFill or a:ln/a:solidFill"


@dataclass(eq=False)
class Shape:
    source: Any
    box: Box
    glyphs: list[Glyph] = field(default_factory=list)
    undrawn: list[str] = field(default_factory=list)

    def has(self, path: str) -> bool:
        return bool(self.source.element.xpath(path))

    @property
    def role(self) -> str:
        """The type of placeholder that it is, if any."""
        return str(next((found.get("type", "body") for found in self.source.element.xpath("*/p:nvPr/p:ph")), ""))

    @property
    def figure(self) -> str:
        kinds = {"picture": "self::p:pic", "chart": ".//c:chart", "table": ".//a:tbl", "figure": "self::p:graphicFrame"}
        return next((kind for kind, path in kinds.items() if self.has(path)), "")

    @property
    def is_drawn(self) -> bool:
        """Whether its own edges can be seen."""
        return self.has(f"p:spPr[{FILLS}]") or self.has("p:style/a:fillRef[@idx > 0][not(../../p:spPr/a:noFill)]")

    @property
    def paragraphs(self) -> list[str]:
        found = self.source.element.xpath(".//a:p")
        texts = ("".join(one.text or " " for one in paragraph.xpath("a:r/a:t | a:br")) for paragraph in found)
        return [text for text in texts if text.strip()]

    @property
    def text(self) -> str:
        return " ".join(self.paragraphs)

    @property
    def ink(self) -> Box:
        return hull(glyph.box for glyph in self.glyphs)


def shapes_of(slide: Any, page: Page) -> list[Shape]:
    shapes = list(flatten(slide.shapes, (1 / EMU_PER_POINT, 0), (1 / EMU_PER_POINT, 0)))
    letters = [(letter, glyph) for run in page.runs for glyph in run.glyphs for letter in plain(glyph.text)]
    drawn = "".join(letter for letter, _ in letters)
    # The longest first, so that a short text cannot take its letters from the middle of a longer one.
    wanted = sorted(((text, shape) for shape in shapes for text in shape.paragraphs), key=lambda pair: -len(pair[0]))
    for text, shape in wanted:
        if not (key := plain(text)):
            continue
        start = min(places_of(key, drawn), key=lambda at: letters[at][1].box.beyond(shape.box), default=None)
        if start is None:
            shape.undrawn.append(text)
        else:
            shape.glyphs += [glyph for _, glyph in letters[start : start + len(key)]]
            drawn = drawn[:start] + "\0" * len(key) + drawn[start + len(key) :]
    return shapes


def places_of(key: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(key, at + 1)) >= 0:
        yield at


def flatten(shapes: Any, across: tuple[float, float], down: tuple[float, float]) -> Iterator[Shape]:
    """`across` and `down` are the factor and the offset from the shapes' own units to points."""
    for shape in shapes:
        if None in (shape.left, shape.top, shape.width, shape.height) or shape.element.xpath("*/p:cNvPr[@hidden='1']"):
            continue
        left, top = shape.left * across[0] + across[1], shape.top * down[0] + down[1]
        width, height = shape.width * across[0], shape.height * down[0]
        if shape.element.xpath("self::p:grpSp"):
            offset, extent = shape.element.chOff, shape.element.chExt
            x, y = width / (extent.cx or 1), height / (extent.cy or 1)
            yield from flatten(shape.shapes, (x, left - offset.x * x), (y, top - offset.y * y))
            continue
        if 45 < getattr(shape, "rotation", 0) % 180 < 135:
            left, top, width, height = left + (width - height) / 2, top + (height - width) / 2, height, width
        yield Shape(shape, Box(left, top, left + width, top + height))
