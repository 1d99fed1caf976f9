"""What a page draws besides text: pictures, straight rules, and other shapes."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from pdfs.words import Box

#: In points.
THICKEST_RULE = 3
#: A map has millions, and a few are enough to tell that there is a drawing.
MOST_PATHS = 4000
MOST_SEGMENTS = 1000
DEEPEST_FORM = 12


@dataclass
class Graphics:
    pictures: list[Box] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    #: Filled rectangles, which may be a ground for text or the bars of a chart.
    panels: list[Box] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    #: PDFium's handles.
    texts: list[Any] = field(default_factory=list)

    def has_text_layer(self) -> bool:
        """Scanners lay what their own OCR has read over the picture, unseen."""
        sample = self.texts[:: len(self.texts) // 20 + 1]
        modes = [raw.FPDFTextObj_GetTextRenderMode(text) for text in sample]
        return 2 * modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes)

    def hide_text(self) -> None:
        """From what is rendered, so that OCR does not read it a second time."""
        for text in self.texts:
            raw.FPDFPageObj_SetIsActive(text, False)


def graphics_of(page: pdfium.PdfPage, quarters: int) -> Graphics:
    found = Graphics()
    paths = 0
    handles = (raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page.raw)))
    for kind, handle, matrix in flatten(handles, pdfium.PdfMatrix()):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            found.texts.append(handle)
            continue
        paths += kind == raw.FPDF_PAGEOBJ_PATH
        if kind == raw.FPDF_PAGEOBJ_PATH and paths > MOST_PATHS:
            continue
        limits = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(handle, *limits)
        box = Box(*matrix.on_rect(*(limit.value for limit in limits))).turned(quarters)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            add_picture(found.pictures, box)
        elif min(box.width, box.height) <= THICKEST_RULE:
            found.rules.append(box)
        elif kind == raw.FPDF_PAGEOBJ_PATH and (sides := sides_of(handle, matrix)):
            fill, stroke = ctypes.c_int(), ctypes.c_int()
            raw.FPDFPath_GetDrawMode(handle, fill, stroke)
            # Designers put a ground behind a caption with one thick stroke, which strikes nothing out.
            is_band = len(sides) == 1 and min(box.width, box.height) > 3 * THICKEST_RULE
            found.rules += [side.turned(quarters) for side in sides if stroke.value and not is_band]
            found.panels += [box] if fill.value and not is_white(handle) else []
        else:
            found.shapes.append(box)
    return found


def flatten(handles: Iterator[Any], matrix: Any, depth: int = 0) -> Iterator[tuple[int, Any, Any]]:
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < DEEPEST_FORM:
            inner = (raw.FPDFFormObj_GetObject(handle, index) for index in range(raw.FPDFFormObj_CountObjects(handle)))
            yield from flatten(inner, matrix_of(handle).multiply(matrix), depth + 1)
        else:
            yield kind, handle, matrix


def matrix_of(handle: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def add_picture(pictures: list[Box], box: Box) -> None:
    """Scanners and printers cut a picture into strips."""
    last = pictures[-1] if pictures else None
    if last and abs(last.left - box.left) + abs(last.right - box.right) < 2 and last.shared_height(box) > -1:
        pictures[-1] = last.joined(box)
    elif not (last and last.holds(box) and box.holds(last) and abs(last.area - box.area) < box.area / 4):
        pictures.append(box)


def is_white(path: Any) -> bool:
    channels = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(path, *channels)
    return all(channel.value == 255 for channel in channels[:3])


def sides_of(path: Any, outer: Any) -> list[Box]:
    """None unless all are level or upright."""
    x, y = ctypes.c_float(), ctypes.c_float()
    length = raw.FPDFPath_CountSegments(path)
    if length > MOST_SEGMENTS:
        return []
    matrix = matrix_of(path).multiply(outer)
    points = []
    for index in range(length):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((raw.FPDFPathSegment_GetType(segment), *matrix.on_point(x.value, y.value)))
    sides = [
        Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
        for (_, x0, y0), (kind, x1, y1) in pairwise(points)
        if kind != raw.FPDF_SEGMENT_MOVETO
    ]
    return sides if all(min(side.width, side.height) < 0.5 for side in sides) else []


def descriptions_of(page: pdfium.PdfPage) -> list[str]:
    """The alternative texts of a tagged PDF."""
    tree = raw.FPDF_StructTree_GetForPage(page.raw)
    if not tree:
        return []
    texts = []
    waiting = [raw.FPDF_StructTree_GetChildAtIndex(tree, at) for at in range(raw.FPDF_StructTree_CountChildren(tree))]
    for element in filter(None, waiting):
        texts.append(wide_text(raw.FPDF_StructElement_GetAltText, element))
        inner = range(raw.FPDF_StructElement_CountChildren(element))
        waiting += [raw.FPDF_StructElement_GetChildAtIndex(element, at) for at in inner]
    raw.FPDF_StructTree_Close(tree)
    return list(dict.fromkeys(filter(None, texts)))


def wide_text(getter: Any, *arguments: Any) -> str:
    """PDFium says first how long a text is, and then copies it as UTF-16."""
    length = getter(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (length // 2 + 1))()
    getter(*arguments, buffer, length)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").split())
