"""An Office file as its parts. A part that nobody changes is written back byte for byte."""

import copy
import itertools
import posixpath
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from common import Problem
from lxml import etree

type Element = Any

OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "a": f"{OFFICE}/drawingml/2006/main",
    "c": f"{OFFICE}/drawingml/2006/chart",
    "mc": f"{OFFICE}/markup-compatibility/2006",
    "p": f"{OFFICE}/presentationml/2006/main",
    "r": f"{OFFICE}/officeDocument/2006/relationships",
    "w": f"{OFFICE}/wordprocessingml/2006/main",
    "x": f"{OFFICE}/spreadsheetml/2006/main",
    "xdr": f"{OFFICE}/drawingml/2006/spreadsheetDrawing",
    "xml": "http://www.w3.org/XML/1998/namespace",
}
TYPES = "[Content_Types].xml"
MOST_UNPACKED_MB = 1000
PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
DECLARATION = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n'


def tag(name: str) -> str:
    prefix, _, local = name.rpartition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}" if prefix else local


def select(element: Element, path: str, **variables: object) -> list[Element]:
    return list(element.xpath(path, namespaces=NAMESPACES, **variables))


def make(
    name: str, attributes: dict[str, object] | None = None, *children: Element, text: str | None = None
) -> Element:
    prefix = name.partition(":")[0]
    values = {tag(key): str(value) for key, value in (attributes or {}).items()}
    element = etree.Element(tag(name), values, nsmap={None if prefix == "x" else prefix: NAMESPACES[prefix]})
    element.extend(children)
    element.text = text
    return element


def remove(*elements: Element) -> None:
    for element in elements:
        element.getparent().remove(element)


class Link(NamedTuple):
    id: str
    kind: str
    """The last word of its type, such as "chart"."""
    part: str
    element: Element


class Package:
    def __init__(self, source: Any, name: str = "") -> None:
        """`source` is a path or an open file."""
        name = name or str(source)
        try:
            with zipfile.ZipFile(source) as archive:
                self._entries = {entry.filename: entry for entry in archive.infolist()}
                if sum(entry.file_size for entry in self._entries.values()) > MOST_UNPACKED_MB * 10**6:
                    raise Problem(f"{name} unpacks to over {MOST_UNPACKED_MB} MB, which is too large to edit.")
                self._parts = {part: archive.read(part) for part in self._entries}
        except (zipfile.BadZipFile, zlib.error, EOFError):
            way_out = "If it is a .doc, .xls or .ppt, convert it with office-convert first"
            raise Problem(f"{name} is damaged, has a password, or is in an older format. {way_out}.") from None
        self._trees: dict[str, tuple[Element, int]] = {}
        self.main = next(iter(self.linked("", "officeDocument")), "")
        if not self.main:
            raise Problem(f"{name} is not a Word, Excel or PowerPoint file.")
        if etree.QName(self.xml(self.main)).namespace not in NAMESPACES.values():
            raise Problem(f"{name} is in the Strict format. Convert it with office-convert first.")

    @property
    def names(self) -> list[str]:
        return [name for name in self._parts if not name.endswith("/")]

    def xml(self, part: str) -> Element:
        """Changes to it are saved."""
        if part not in self._trees:
            try:
                root = etree.fromstring(self._parts[part], PARSER)
            except (etree.XMLSyntaxError, KeyError):
                raise Problem(f"The file is damaged: its part {part} cannot be read.") from None
            self._trees[part] = root, hash(etree.tostring(root, encoding="UTF-8"))
        return self._trees[part][0]

    def read(self, part: str) -> bytes:
        if part in self._trees:
            root, at_first = self._trees[part]
            if hash(now := etree.tostring(root, encoding="UTF-8")) != at_first:
                return DECLARATION + bytes(now)
        return self._parts[part]

    def write(self, part: str, content: bytes) -> None:
        self._trees.pop(part, None)
        self._parts[part] = content

    def links(self, part: str) -> list[Link]:
        """Those that lead to other parts of the file."""
        if (listing := links_part(part)) not in self._parts:
            return []
        found = []
        for link in self.xml(listing):
            target = posixpath.normpath(posixpath.join("/", posixpath.dirname(part), link.get("Target", "")))[1:]
            target = target if target in self._parts else unquote(target)
            if link.get("TargetMode") != "External" and target in self._parts:
                found.append(Link(link.get("Id"), link.get("Type").rpartition("/")[2], target, link))
        return found

    def linked(self, part: str, *kinds: str) -> list[str]:
        return [link.part for link in self.links(part) if link.kind in kinds]

    def link(self, part: str, target: str, kind: str) -> str:
        if (listing := links_part(part)) not in self._parts:
            self.write(listing, DECLARATION + f'<Relationships xmlns="{OFFICE}/package/2006/relationships"/>'.encode())
        root = self.xml(listing)
        taken = {link.get("Id") for link in root}
        key = next(f"rId{number}" for number in itertools.count(1) if f"rId{number}" not in taken)
        address = posixpath.relpath(target, posixpath.dirname(part))
        etree.SubElement(root, root.tag.removesuffix("s"), Id=key, Type=f"{NAMESPACES['r']}/{kind}", Target=address)
        return key

    def add(self, like: str, content: bytes | Element, content_type: str | None) -> str:
        """Returns its name: `like`, or that with the first free number."""
        stem, suffix = posixpath.splitext(like)
        numbered = (f"{re.sub(r'[0-9]+$', '', stem)}{number}{suffix}" for number in itertools.count(1))
        part = next(name for name in itertools.chain([like], numbered) if name not in self._parts)
        self.write(part, content if isinstance(content, bytes) else DECLARATION + etree.tostring(content))
        if content_type:
            types = self.xml(TYPES)
            etree.SubElement(
                types, types.tag.replace("Types", "Override"), PartName=f"/{part}", ContentType=content_type
            )
        return part

    def type_entry(self, part: str) -> Element | None:
        return next(iter(select(self.xml(TYPES), "*[@PartName = $name]", name=f"/{part}")), None)

    def unlink(self, link: Link) -> None:
        """Takes out the parts that nothing else leads to, so that what was deleted does not travel with the file."""
        before = self._reachable()
        remove(link.element)
        for part in before - self._reachable():
            if (entry := self.type_entry(part)) is not None:
                remove(entry)
            for name in (part, links_part(part)):
                self._parts.pop(name, None)
                self._trees.pop(name, None)

    def _reachable(self) -> set[str]:
        reached: set[str] = set()
        waiting = [""]
        while waiting:
            new = {link.part for link in self.links(waiting.pop())} - reached
            reached |= new
            waiting += new
        return reached

    def pack(self, target: Any) -> None:
        with zipfile.ZipFile(target, "w") as archive:
            for part in self._parts:
                entry = copy.copy(self._entries.get(part)) or zipfile.ZipInfo(part)
                archive.writestr(entry, self.read(part), zipfile.ZIP_DEFLATED)

    def save(self, target: str | Path) -> None:
        """The file is replaced whole or not at all."""
        path = Path(target)
        draft = path.with_name(f".{path.name}.part")
        try:
            self.pack(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
