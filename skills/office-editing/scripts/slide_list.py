"""Copies, moves and deletes slides. A slide keeps the number that it had before any change, and a copy gets a name."""

import posixpath

from common import Problem
from office_package import Element, Package, links_part, make, remove, select, tag

SECTION_ENTRY = "//*[local-name() = 'section']//*[local-name() = 'sldId'][@id = $id]"
TITLE_LISTS = "*[local-name() = 'TitlesOfParts' or local-name() = 'HeadingPairs']"
# What a copy of a slide may have in common with the slide.
SHARED = ("slideLayout", "slide", "notesMaster", "image", "media", "video", "audio")


def slides_of(package: Package) -> dict[Element, str]:
    """Each entry of the deck's list, with its part."""
    parts = {link.id: link.part for link in package.links(package.main)}
    return {entry: parts[entry.get(tag("r:id"))] for entry in select(package.xml(package.main), "p:sldIdLst/p:sldId")}


class SlideList:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.numbered: dict[int | str, Element] = dict(enumerate(slides_of(package), 1))

    def part(self, slide: int | str) -> str:
        slides = slides_of(self.package)
        if self.numbered.get(slide) not in slides:
            known = ", ".join(str(key) for key, entry in self.numbered.items() if entry in slides)
            raise Problem(f"There is no slide {slide}. There are: {known}.")
        return slides[self.numbered[slide]]

    def do_copy_slide(self, slide: int | str, name: str, after: int | str | None = None) -> None:
        if name in self.numbered:
            raise Problem(f'There is a slide "{name}" already.')
        package = self.package
        link = package.link(package.main, duplicate(package, self.part(slide), {}), "slide")
        key = max(int(entry.get("id")) for entry in self.numbered.values()) + 1
        self.numbered[name] = make("p:sldId", {"id": key, "r:id": link})
        self.numbered[slide].addnext(self.numbered[name])
        self.do_move_slide(name, slide if after is None else after)

    def do_move_slide(self, slide: int | str, after: int | str) -> None:
        """After 0 is first."""
        for known in (slide, after or slide):
            self.part(known)
        entry, root = self.numbered[slide], self.package.xml(self.package.main)
        if (neighbour := self.numbered[after] if after else entry.getparent()[0]) is entry:
            return
        remove(*select(root, SECTION_ENTRY, id=entry.get("id")))
        twins = select(root, SECTION_ENTRY, id=neighbour.get("id"))
        for beside, new in [
            (neighbour, entry),
            *((twin, twin.makeelement(twin.tag, id=entry.get("id"))) for twin in twins),
        ]:
            (beside.addnext if after else beside.addprevious)(new)

    def do_delete_slide(self, slide: int | str) -> None:
        package, part = self.package, self.part(slide)
        for number, entry in self.numbered.items():
            other = slides_of(package).get(entry, part)
            if other != part and part in package.linked(other, "slide"):
                raise Problem(f"Slide {number} links to slide {slide}. Delete that shape first.")
        entry, root = self.numbered[slide], package.xml(package.main)
        shows = select(root, "//p:custShow//p:sld[@r:id = $id]", id=entry.get(tag("r:id")))
        # The file's properties list every slide's title, and hold a picture of the first.
        for link in package.links(""):
            if link.kind == "extended-properties":
                remove(*select(package.xml(link.part), TITLE_LISTS))
            elif link.kind == "thumbnail" and entry.getprevious() is None:
                package.unlink(link)
        remove(*select(root, SECTION_ENTRY, id=entry.get("id")), *shows, entry)
        package.unlink(next(link for link in package.links(package.main) if link.part == part))


def duplicate(package: Package, part: str, copies: dict[str, str]) -> str:
    entry = package.type_entry(part)
    copies[part] = made = package.add(part, package.read(part), None if entry is None else entry.get("ContentType"))
    if links_part(part) in package.names:
        package.write(links_part(made), package.read(links_part(part)))
    for link in package.links(made):
        if link.part in copies or link.kind not in SHARED:
            target = copies.get(link.part) or duplicate(package, link.part, copies)
            link.element.set("Target", posixpath.relpath(target, posixpath.dirname(made)))
    return made
