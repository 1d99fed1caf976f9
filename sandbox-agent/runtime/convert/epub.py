"""An e-book's chapters, in their order."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

from markup import markdown
from ooxml import PackagePart, attribute, every
from reading import Document, Part, Request, Unreadable, count

STYLESHEET = re.compile(rb"""href=["']([^"']{1,200}\.css)["']""")


def read(request: Request) -> Document:
    archive = zipfile.ZipFile(request.path)
    container = PackagePart(archive, "META-INF/container.xml").root
    book = PackagePart(archive, attribute(every(container, "rootfile")[0], "full-path"))

    def beside(name: str, address: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(address)))

    def locate(chapter: str, address: str) -> str | None:
        return name if (name := beside(chapter, address)) in archive.NameToInfo else None

    files = {item.get("id"): beside(book.name, item.get("href", "")) for item in every(book.root, "item")}
    chapters = [files[entry.get("idref")] for entry in every(book.root, "itemref")]
    locks = PackagePart(archive, "META-INF/encryption.xml")
    # A book may also list its fonts there, which does no harm.
    if locks.exists() and {unquote(lock.get("URI", "")) for lock in every(locks.root, "CipherReference")} & {*chapters}:
        raise Unreadable("it is encrypted (DRM). Ask for a copy without it")

    def stylesheet_of(chapter: str, content: bytes) -> str:
        names = (locate(chapter, address.decode(errors="replace")) for address in STYLESHEET.findall(content))
        return "".join(archive.read(name).decode(errors="replace") for name in names if name)

    def parts() -> Iterator[Part]:
        for name in chapters:
            if name in archive.NameToInfo:
                content = archive.read(name)
                yield Part(markdown(content, request, partial(locate, name), stylesheet_of(name, content)) + "\n")
            else:
                yield Part(request.left_out(f"{name}, which the book lists but does not hold") + "\n")

    title = "".join(f' "{title.text}"' for title in every(book.root, "title")[:1])
    return Document([f"EPUB book{title}, {count(len(chapters), 'section')}."], parts())
