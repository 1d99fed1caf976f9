"""The parts of a Word or PowerPoint file, and their XML. Names are compared without their namespace, of which the
Strict and Transitional forms each have their own."""

import posixpath
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from lxml import etree

type Element = etree._Element

PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)


@dataclass(frozen=True)
class Link:
    kind: str
    target: str
    external: bool


class PackagePart:
    def __init__(self, archive: zipfile.ZipFile, name: str = "") -> None:
        self.archive = archive
        self.name = name

    @cached_property
    def root(self) -> Element:
        return etree.parse(self.archive.open(self.name), PARSER).getroot()

    @cached_property
    def links(self) -> dict[str, Link]:
        folder, name = posixpath.split(self.name)
        listing = PackagePart(self.archive, posixpath.join(folder, "_rels", f"{name}.rels"))
        links = {}
        for entry in listing.root if listing.exists() else ():
            target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
            if not external:
                target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
            links[entry.get("Id")] = Link(entry.get("Type", "").rpartition("/")[2], target, external)
        return links

    def exists(self) -> bool:
        return self.name in self.archive.NameToInfo

    def link(self, element: Element | None, name: str = "id") -> Link | None:
        """What an attribute such as r:id or r:embed points to."""
        items = () if element is None else element.items()
        return self.links.get(next((value for key, value in items if key.endswith(f"relationships}}{name}")), ""))

    def follow(self, element: Element | None, name: str = "id") -> "PackagePart | None":
        link = self.link(element, name)
        part = PackagePart(self.archive, link.target) if link else None
        return part if part and part.exists() else None

    def related(self, *kinds: str) -> list["PackagePart"]:
        parts = (PackagePart(self.archive, link.target) for link in self.links.values() if link.kind in kinds)
        return [part for part in parts if part.exists()]


def main_part(path: str) -> PackagePart:
    for part in PackagePart(zipfile.ZipFile(path)).related("officeDocument"):
        return part
    raise ValueError("its main part is missing")


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def find(element: Element | None, path: str) -> Element | None:
    """The first along a path such as "pPr/numPr"."""
    for name in path.split("/"):
        if element is None:
            break
        element = next(element.iterchildren("{*}" + name), None)
    return element


def every(element: Element | None, name: str) -> list[Element]:
    """At any depth."""
    return [] if element is None else list(element.iter("{*}" + name))


def attribute(element: Element | None, name: str = "val") -> str:
    for key, value in () if element is None else element.items():
        if key.rpartition("}")[2] == name:
            return str(value)
    return ""


def value(element: Element | None, path: str) -> str:
    return attribute(find(element, path))


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in ("0", "false", "off")


def children(element: Element | None) -> Iterator[Element]:
    """Of content that is stored twice, the newer form: the other is a picture or a blank for older programs."""
    for child in () if element is None else element:
        if tag(child) == "AlternateContent":
            yield from children(next(iter(child), None))
        else:
            yield child
