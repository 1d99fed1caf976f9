"""The parts of an .xlsx that all its sheets share."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile

from .number_formats import BUILT_IN, Meaning, meaning_of

RAISED = str.maketrans("0123456789+-=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿ")
LOWERED = str.maketrans("0123456789+-=()", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎")
FONT_MARKS = ("{*}b", "{*}strike")
ESCAPE = re.compile(r"_x([0-9A-Ca-cEeFf][0-9A-Fa-f]{3})_")


class Style(NamedTuple):
    meaning: Meaning | None = None
    is_bold: bool = False
    is_struck: bool = False


class Link(NamedTuple):
    kind: str
    target: str


class Package:
    def __init__(self, path: str, is_computed: bool) -> None:
        self.path, self.is_computed, self.archive = path, is_computed, ZipFile(path)
        self.members = {name.lower().replace("\\", "/"): name for name in self.archive.namelist()}
        self.main = next(iter(self.targets("", "officeDocument")), "xl/workbook.xml")
        self.workbook = self.xml(self.main)
        self.strings: list[str] = []
        self.unread_strings = self.read_strings()

    def xml(self, member: str) -> Element:
        return parse(self.archive.open(member)).getroot()

    def links(self, member: str) -> dict[str, Link]:
        folder, name = posixpath.split(member)
        listing = self.members.get(posixpath.join(folder, "_rels", name + ".rels").lower())
        found = {}
        for link in self.xml(listing) if listing else ():
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                inside = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
                target = self.members.get(inside.lower(), inside)
            found[link.get("Id", "")] = Link(link.get("Type", "").rpartition("/")[2], target)
        return found

    def targets(self, member: str, kind: str) -> list[str]:
        links = self.links(member).values()
        return [link.target for link in links if link.kind == kind and link.target.lower() in self.members]

    def setting(self, tag: str, name: str) -> str:
        return attribute(self.workbook.find("{*}" + tag), name)

    def string(self, index: int) -> str:
        """They are stored in the order of first use, so the first rows need only the first of them."""
        while index >= len(self.strings):
            if (text := next(self.unread_strings, None)) is None:
                raise ValueError("a cell's text is missing")
            self.strings.append(text)
        return self.strings[index]

    def read_strings(self) -> Iterator[str]:
        for member in self.targets(self.main, "sharedStrings"):
            for _, element in iterparse(self.archive.open(member)):
                if element.tag.endswith("}si"):
                    yield rich_text(element)
                    element.clear()

    @cached_property
    def styles(self) -> dict[str | None, Style]:
        """Only what changes a cell's meaning is read, so that a fault in a fill or a border does no harm."""
        members = self.targets(self.main, "styles")
        root = self.xml(members[0]) if members else Element("styleSheet")
        codes = {str(number): code for number, code in BUILT_IN.items()}
        codes |= {own.get("numFmtId", ""): own.get("formatCode", "") for own in root.iterfind("{*}numFmts/{*}numFmt")}
        meanings = {key: meaning_of(code, is_on(self.setting("workbookPr", "date1904"))) for key, code in codes.items()}
        fonts = {
            str(index): [(mark := font.find(tag)) is not None and is_on(mark.get("val", "1")) for tag in FONT_MARKS]
            for index, font in enumerate(root.iterfind("{*}fonts/{*}font"))
        }
        styles: dict[str | None, Style] = {
            str(index): Style(meanings.get(style.get("numFmtId", "")), *fonts.get(style.get("fontId", ""), ()))
            for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        }
        return styles | {None: styles.get("0", Style())}


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


def attribute(element: Element | None, name: str) -> str:
    """In any namespace, since strict and transitional files differ in theirs."""
    found = element.attrib.items() if element is not None else ()
    return next((value for key, value in found if key.rpartition("}")[2] == name), "")


def rich_text(element: Element) -> str:
    """Without the phonetic guides that Japanese text carries."""
    text = ""
    for child in element:
        if child.tag.endswith("}t"):
            text += child.text or ""
        elif child.tag.endswith("}r"):
            run, height = child.findtext("{*}t", ""), attribute(child.find("{*}rPr/{*}vertAlign"), "val")
            text += run.translate({"superscript": RAISED, "subscript": LOWERED}.get(height, {}))
    return ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text
