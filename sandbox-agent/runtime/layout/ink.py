"""What a rendered page holds: its text, letter by letter with whether each can be seen, and its drawings."""

import ctypes
import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from PIL import ImageChops
from pypdfium2 import raw

MOST_PIXELS = 16e6
# Out of 255. Text that changes its ground by less cannot be read.
LEAST_CONTRAST = 20


class Box(NamedTuple):
    """In points, from the top left of the page."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def share_in(self, other: "Box") -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return width * height / self.area if width > 0 and height > 0 else 0

    def beyond(self, outer: "Box") -> tuple[float, str]:
        """How far it reaches out of the other at most, and on which side."""
        across = (outer.left - self.left, "left"), (self.right - outer.right, "right")
        return max(*across, (outer.top - self.top, "top"), (self.bottom - outer.bottom, "bottom"))


def hull(boxes: Iterable[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return Box(min(left), min(top), max(right), max(bottom))


@dataclass(slots=True)
class Glyph:
    text: str
    box: Box
    origin: tuple[float, float]
    size: float
    angle: float
    layer: int
    """Its place in the order of drawing."""
    is_seen: bool = True


@dataclass(eq=False)
class Run:
    """Letters of one size that follow each other on a line."""

    glyphs: list[Glyph]
    text: str
    font: str

    @cached_property
    def box(self) -> Box:
        return hull(glyph.box for glyph in self.glyphs)

    @property
    def size(self) -> float:
        return self.glyphs[0].size

    @property
    def baseline(self) -> float:
        return self.glyphs[0].origin[1]


class Drawing(NamedTuple):
    box: Box
    layer: int
    is_picture: bool
    is_solid: bool
    """Not just an outline."""


class Page:
    def __init__(self, page: pdfium.PdfPage, number: int) -> None:
        page.set_rotation(0)
        self.number = number
        self._left, bottom, right, self._top = page.get_bbox()
        self.box = Box(0, 0, right - self._left, self._top - bottom)
        objects = list(page.get_objects())
        self.drawings = [
            Drawing(self._place(item), layer, item.type == raw.FPDF_PAGEOBJ_IMAGE, is_solid(item))
            for layer, item in enumerate(objects)
            if item.type in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH)
        ]
        # A scan's recognised text is invisible on purpose.
        texts = {
            layer: item
            for layer, item in enumerate(objects)
            if item.type == raw.FPDF_PAGEOBJ_TEXT
            and raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        }
        self.runs = self._read_runs(page.get_textpage(), texts)
        self._find_unseen(page, texts.values())
        page.close()

    def _to_box(self, left: float, bottom: float, right: float, top: float) -> Box:
        return Box(left - self._left, self._top - top, right - self._left, self._top - bottom)

    def _place(self, item: pdfium.PdfObject) -> Box:
        bounds = item.get_bounds()
        while (item := item.container) is not None:
            bounds = item.get_matrix().on_rect(*bounds)
        return self._to_box(*bounds)

    def _read_runs(self, text: pdfium.PdfTextPage, objects: dict[int, pdfium.PdfObject]) -> list[Run]:
        layers = {address_of(item.raw): layer for layer, item in objects.items()}
        x, y, matrix, font = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        letters, is_spaced = [], False
        for index in range(text.count_chars()):
            letter = chr(raw.FPDFText_GetUnicode(text, index)).replace("\x02", "-").replace("\ufffe", "-")
            layer = layers.get(address_of(raw.FPDFText_GetTextObject(text, index)))
            if layer is None or unicodedata.category(letter)[0] in "ZC":
                is_spaced = True
                continue
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            raw.FPDFText_GetMatrix(text, index, matrix)
            size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
            box, origin = self._to_box(*text.get_charbox(index)), (x.value - self._left, self._top - y.value)
            letters.append((Glyph(letter, box, origin, size, math.atan2(-matrix.b, matrix.a), layer), is_spaced, index))
            is_spaced = False
        runs: list[Run] = []
        for glyph, is_spaced, index in sorted(letters, key=lambda letter: letter[0].layer):
            if runs and follows(glyph, runs[-1].glyphs[-1]):
                runs[-1].glyphs.append(glyph)
                runs[-1].text += " " * is_spaced + glyph.text
            else:
                raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
                runs.append(Run([glyph], glyph.text, font.value.decode(errors="replace")))
        return runs

    def _find_unseen(self, page: pdfium.PdfPage, texts: Iterable[pdfium.PdfObject]) -> None:
        """Draws the page with its text and without. A letter that makes no difference is clipped or covered."""
        scale = min(2, math.sqrt(MOST_PIXELS / self.box.area))
        whole = page.render(scale=scale, draw_annots=False).to_pil()
        for item in texts:
            raw.FPDFTextObj_SetTextRenderMode(item, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        bare = page.render(scale=scale, draw_annots=False).to_pil()
        ink = np.asarray(ImageChops.difference(whole, bare).convert("L")) > LEAST_CONTRAST
        for glyph in (glyph for run in self.runs for glyph in run.glyphs):
            left, top, right, bottom = (max(0, round(edge * scale)) for edge in glyph.box)
            if glyph.text.isalnum() and glyph.box.height * scale >= 5:
                rows = np.flatnonzero(ink[top:bottom, max(0, left - 1) : right + 1].any(axis=1))
                glyph.is_seen = len(rows) > 0 and bool(rows[-1] - rows[0] + 1 >= 0.6 * glyph.box.height * scale)


def is_solid(item: pdfium.PdfObject) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    return not raw.FPDFPath_GetDrawMode(item, fill, stroke) or bool(fill.value)


def address_of(pointer: Any) -> int | None:
    return ctypes.cast(pointer, ctypes.c_void_p).value


def follows(glyph: Glyph, last: Glyph) -> bool:
    if abs(glyph.size - last.size) > 0.1 or abs(glyph.angle - last.angle) > 0.01:
        return False
    x, y = glyph.origin[0] - last.origin[0], glyph.origin[1] - last.origin[1]
    cos, sin = math.cos(last.angle), math.sin(last.angle)
    ahead, aside = x * cos + y * sin, y * cos - x * sin
    if glyph.layer != last.layer and (ahead < 0 or glyph.box.share_in(last.box) > 0.5):
        return False
    return abs(aside) < 0.25 * last.size and abs(ahead) < 1.7 * last.size


def plain(text: str) -> str:
    """For finding a file's text in its rendering, which breaks lines, hyphenates, and may set capitals."""
    return "".join(letter for letter in unicodedata.normalize("NFKC", text).casefold() if letter.isalnum())
