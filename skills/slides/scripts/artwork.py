"""Keeps text and content off a template's logos and pictures, which its placeholders often reach under."""

from typing import Any

from drawingml import box_of
from geometry import Box

MARGIN = 10
# What would cost more of a box than this is a background, and meant to be written on.
MOST_LOST = 0.4


def artwork_of(layout: Any) -> list[Box]:
    pages = [layout] + [layout.slide_master] * (layout.element.get("showMasterSp") not in ("0", "false"))
    shapes = [shape for page in pages for shape in page.shapes if not shape.is_placeholder]
    showing = "descendant-or-self::*[self::p:pic or self::a:t[normalize-space()]]"
    return [box_of(shape) for shape in shapes if shape.element.xpath(showing)]


def clear_of(layout: Any, box: Box) -> Box:
    """The largest part of the box that has none of the layout's artwork in it."""
    for art in artwork_of(layout):
        if art.meets(box.padded(MARGIN)):
            parts = (
                box.inset(left=art.right + MARGIN - box.left),
                box.inset(top=art.bottom + MARGIN - box.top),
                box.inset(right=box.right - art.left + MARGIN),
                box.inset(bottom=box.bottom - art.top + MARGIN),
            )
            largest = max(parts, key=lambda part: part.area)
            box = largest if largest.area >= box.area * (1 - MOST_LOST) else box
    return box
