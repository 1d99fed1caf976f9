"""Reads PowerPoint's XML itself: python-pptx does not see a shape that holds an equation."""

from collections.abc import Iterator

from ooxml import PackagePart, every, find, main_part
from reading import Document, Part, Request, count, pages_among

from deck.slide import Slide


def read(request: Request) -> Document:
    main = main_part(request.path)
    entries = every(find(main.root, "sldIdLst"), "sldId")
    wanted = pages_among(len(entries), request.pages, "slide")

    def parts() -> Iterator[Part]:
        templates: dict[str, PackagePart] = {}
        for number in wanted:
            part = main.follow(entries[number - 1])
            text = Slide(request, part, number, templates).text() if part else request.left_out("a damaged slide")
            yield Part(f"{text}\n", slide=number)

    return Document([f"PowerPoint presentation, {count(len(entries), 'slide')}."], parts(), count=len(entries))
