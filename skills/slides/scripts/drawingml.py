"""Small helpers for the parts of a deck that python-pptx has no words for."""

from typing import Any

from geometry import Box
from lxml.etree import XPath
from pptx.oxml import parse_xml
from pptx.oxml.ns import namespaces, nsdecls

EMU = 12700
NAMESPACES = nsdecls("a", "p", "c", "r")


def element(markup: str) -> Any:
    return parse_xml(f"<root {NAMESPACES}>{markup}</root>")[0]


def first(roots: list[Any], path: str) -> Any:
    """From the first element that has it, as a slide inherits from its layout, and that from its master."""
    for root in roots:
        if found := XPath(path, namespaces=namespaces("a", "p", "c"))(root):
            return found[0]
    return None


def remove(node: Any) -> None:
    node.getparent().remove(node)


def emu(box: Box) -> tuple[Any, ...]:
    return tuple(round(length * EMU) for length in box)


def box_of(shape: Any) -> Box:
    return Box(*((length or 0) / EMU for length in (shape.left, shape.top, shape.width, shape.height)))


def move(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = emu(box)


def transform(box: Box) -> str:
    left, top, width, height = emu(box)
    return f'<a:xfrm><a:off x="{left}" y="{top}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
