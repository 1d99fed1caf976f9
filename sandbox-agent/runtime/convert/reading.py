"""What a format's module is given, and what it gives back. Each has `read(request: Request) -> Document`."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

ENCRYPTED = "it is encrypted. Ask for a copy without a password"
SEALED = "it is encrypted or sealed (S/MIME or PGP). Ask for a copy that is not"
OPEN_END = 10**9


class Unreadable(Exception):
    """Its message completes "Cannot read <path>: "."""


@dataclass
class Allowance:
    """What may still be unpacked. Archives inside one another share it."""

    files: int = 10_000
    size: int = 2 * 2**30


@dataclass(frozen=True)
class Request:
    path: str
    #: From the content, such as "pdf" or "xlsx". `formats.read` sets it.
    kind: str = ""
    pages: range | None = None
    sheet: str | None = None
    encoding: str | None = None
    #: The file inside it that is wanted.
    member: str = ""
    #: All of it is wanted as text, by a caller that shows no pictures and cannot ask again.
    whole: bool = False
    #: Give the text of an image.
    ocr: bool = False
    #: The names that lead here from the file that was asked for, if this one is inside it.
    within: tuple[str, ...] = ()
    allowance: Allowance = field(default_factory=Allowance)
    #: The request as it came, for what only one format knows.
    options: Mapping[str, object] = field(default_factory=dict)

    def left_out(self, what: str, *, page: int | str | None = None, member: str | None = None, how: str = "") -> str:
        """Stands in the text where something was not read, and says how to see it."""
        names = [*self.within, *([member] if member else [])]
        settings = {"member": "/".join(names), "page": page} if page or member else {}
        listed = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in settings.items() if value]
        way = f"To see it, set {' and '.join(listed)}" if listed else how
        what = " ".join(what.split())
        return f"[Not shown: {what}. {way}]" if way and not self.whole else f"[Not shown: {what}]"


@dataclass(frozen=True)
class Part:
    """Whole lines of text, and where they stand. Neighbours may share a place."""

    text: str
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    seconds: float | None = None
    #: The file inside an archive or an email.
    member: str | None = None
    ocr: bool = False
    #: Why that member was refused.
    failed: str | None = None


@dataclass
class Document:
    notes: list[str]
    #: Made only as far as they are read.
    parts: Iterable[Part] = ()
    image: dict[str, str] | None = None
    #: How many pages, slides or members it has.
    count: int | None = None
    encoding: str | None = None


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def parse_pages(wanted: int | str) -> range:
    text = str(wanted).strip().lower()
    if text == "all":
        return range(1, OPEN_END)
    if match := re.fullmatch(r"(\d{1,8})(?: ?([-–]) ?(\d{0,8}))?", text):
        first = int(match[1])
        last = int(match[3] or OPEN_END - 1) if match[2] else first
        if 1 <= first <= last:
            return range(first, last + 1)
    raise Unreadable(f'"{wanted}" is no page. Give a number, a range such as "3-7", or "all"')


def pages_among(total: int, wanted: range | None, noun: str = "page") -> range:
    if wanted is None:
        return range(1, total + 1)
    if wanted.start > total:
        raise Unreadable(f"it has {count(total, noun)}, so there is no {noun} {wanted.start}")
    return range(wanted.start, min(wanted.stop, total + 1))


def explain(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, MemoryError):
        return "it needs more memory than the sandbox has"
    if isinstance(error, OSError) and error.filename and error.strerror:
        return error.strerror.lower()
    return f"it is damaged or incomplete ({str(error)[:300] or type(error).__name__})"
