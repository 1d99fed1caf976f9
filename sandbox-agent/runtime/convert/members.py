"""Files inside a file: those of an archive, an email's attachments, a document's pictures."""

import difflib
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import formats
from kinds import LARGEST_BYTES, kind_of
from reading import Allowance, Document, Part, Request, Unreadable, explain
from scratch import new_folder

DEEPEST = 5
#: What takes long or makes no text is only named, unless all is wanted.
ON_REQUEST = {"image": "an image", "recording": "a recording"}


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


def save(member: Member, target: str | Path, allowance: Allowance) -> None:
    allowance.files -= 1
    if member.size > LARGEST_BYTES:
        raise Unreadable(f"it unpacks to {member.size // 2**20:,} MB, and the limit is {LARGEST_BYTES // 2**20} MB")
    if allowance.files < 0 or member.size > allowance.size:
        raise Unreadable("the limit on what one archive may unpack to, 10,000 files or 2,048 MB, was reached")
    allowance.size -= member.size
    with member.open() as source, open(target, "wb") as file:
        # zipfile stops at the size that an entry declares, so a false one cannot pass the limit.
        while chunk := source.read(2**20):
            file.write(chunk)


def unpack(request: Request, member: Member) -> Request:
    if len(request.within) >= DEEPEST:
        raise Unreadable(f"it lies more than {DEEPEST} archives deep")
    ending = re.search(r"\.\w{1,8}$", member.name)
    path = str(new_folder() / f"member{ending[0] if ending else ''}")
    save(member, path, request.allowance)
    return replace(request, path=path, kind=kind_of(path, member.name), within=(*request.within, member.name))


def read_one(request: Request, members: list[Member]) -> Document:
    """`request.member` may go on into the member, as in "old.zip/report.docx/word/media/image1.png"."""
    wanted = unicodedata.normalize("NFC", request.member).strip("/")
    for member in members:
        if f"{wanted}/".startswith(f"{member.name}/"):
            return formats.read(replace(unpack(request, member), member=wanted[len(member.name) + 1 :]))
    names = difflib.get_close_matches(wanted, [member.name for member in members], 5, 0)
    nearest = f"The nearest: {', '.join(names)}" if names else "It holds no files"
    raise Unreadable(f'it has no member "{wanted}". {nearest}')


def read_all(request: Request, members: Iterable[Member]) -> Iterator[Part]:
    """One that cannot be read is named, and the rest go on."""
    for member in members:
        try:
            for part in parts_of(request, member):
                yield replace(part, member="/".join(filter(None, (member.name, part.member))))
        except Exception as error:  # noqa: BLE001 - Each library has its own errors for a damaged file.
            cause = explain(error)
            yield Part(request.left_out(f"this file, since {cause}") + "\n", member=member.name, failed=cause)


def parts_of(request: Request, member: Member) -> Iterator[Part]:
    inner = unpack(replace(request, pages=None, sheet=None, encoding=None), member)
    try:
        if inner.kind in ON_REQUEST and not request.ocr:
            yield Part(request.left_out(ON_REQUEST[inner.kind], member=member.name) + "\n")
            return
        document = formats.read(inner)
        if notes := [] if inner.kind == "text" or request.whole else document.notes:
            yield Part("".join(f"[{note}]\n" for note in notes))
        yield Part("")
        yield from document.parts
    finally:
        os.remove(inner.path)


def read_inline(request: Request, name: str, source: Callable[[], IO[bytes]]) -> str:
    """The text of a member that is a piece of the document itself."""
    with source() as file:
        size = file.seek(0, os.SEEK_END)
    return "".join(part.text for part in read_all(replace(request, whole=True), [Member(name, size, source)]))
