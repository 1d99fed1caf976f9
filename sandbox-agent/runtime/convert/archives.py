"""Zip archives: a list of their files, and then each file."""

import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import IO

from members import Member, read_all
from reading import ENCRYPTED, Document, Part, Request, Unreadable, count
from zip_names import guess_encoding

CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.DS_Store$|Thumbs\.db$|desktop\.ini$|~\$[^/]*$)")
IS_ENCRYPTED, IS_UTF8 = 0x1, 0x800
UNPACK = "python -m zipfile --metadata-encoding {} -e FILE FOLDER"


def read(request: Request) -> Document:
    files = members(request)
    entries = zipfile.ZipFile(request.path).infolist()
    if {entry.flag_bits & IS_ENCRYPTED for entry in entries if entry.file_size} == {IS_ENCRYPTED}:
        raise Unreadable(ENCRYPTED)

    def parts() -> Iterator[Part]:
        if not request.whole:
            yield Part("".join(f"{file.name} ({count(file.size, 'byte')})\n" for file in files))
        yield from read_all(request, files)

    way = "" if request.whole else " To read only one, set member."
    notes = [f"Zip archive, {count(len(files), 'file')}.{way}"]
    if (encoding := encoding_of(entries, request)) != "utf-8":
        way = "" if request.whole else f" If they look wrong, set encoding. To unpack it: {UNPACK.format(encoding)}"
        notes.append(f"Its names were read as {encoding}.{way}")
    return Document(notes, parts(), count=len(files))


def members(request: Request) -> list[Member]:
    archive = zipfile.ZipFile(request.path)
    entries = archive.infolist()
    named = zip(entries, names_of(entries, encoding_of(entries, request)), strict=True)
    files = [
        Member(name, entry.file_size, partial(open_entry, archive, entry))
        for entry, name in named
        if not name.endswith("/") and not CLUTTER.search(name)
    ]
    if len(files) > request.allowance.files and not request.member:
        raise Unreadable(f"it holds {count(len(files), 'file')}, and the limit is 10,000. Split it first")
    return files


def open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & IS_ENCRYPTED:
        raise Unreadable(ENCRYPTED)
    try:
        return archive.open(entry)
    except NotImplementedError:
        raise Unreadable("it is packed by a method that is not known here. Try `unzip`") from None


def encoding_of(entries: list[zipfile.ZipInfo], request: Request) -> str:
    return request.encoding or guess_encoding(b" ".join(filter(None, map(legacy_name, entries))))


def names_of(entries: list[zipfile.ZipInfo], encoding: str) -> Iterator[str]:
    """A file that was added twice gets a number, so that each can be told apart and asked for."""
    seen = Counter[str]()
    for entry in entries:
        raw = legacy_name(entry)
        name = raw.decode(encoding, "replace") if raw else entry.filename
        name = unicodedata.normalize("NFC", name.replace("\\", "/")).lstrip("/")
        seen[name] += 1
        folder, slash, last = name.rpartition("/")
        yield f"{folder}{slash}{seen[name]}-{last}" if seen[name] > 1 and last and not CLUTTER.search(name) else name


def legacy_name(entry: zipfile.ZipInfo) -> bytes | None:
    # zipfile has already put in the Unicode name that some programs store besides.
    if entry.flag_bits & IS_UTF8 or entry.filename.isascii() or entry.filename != entry.orig_filename:
        return None
    return entry.filename.encode("cp437")
