"""What every format of workbook is read into. Rows count from 1, as people see them, and columns from 0."""

import datetime
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from reading import Unreadable


class Figure(float):
    """A number whose format gives it a unit, such as € or %."""

    __slots__ = ("after", "before")
    before: str
    after: str


class CellError(str):
    """Such as #DIV/0!. A formula that could not be computed is one too."""


@dataclass(frozen=True)
class Covered:
    """Lies under a merged number. Repeating the number would add it up twice."""

    value: float
    is_below: bool


type Value = str | float | bool | datetime.date | datetime.time | datetime.timedelta | Covered | None


@dataclass(slots=True)
class Row:
    number: int
    values: list[Value]
    #: By column, and only those that may total other rows.
    formulas: dict[int, str] = field(default_factory=dict)
    is_hidden: bool = False
    is_bold: bool = False
    is_struck: bool = False


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        first, last = f"{letters(self.left)}{self.top}", f"{letters(self.right)}{self.bottom}"
        return first if first == last else f"{first}:{last}"


class Remark(NamedTuple):
    """What lies on a sheet beside its cells."""

    row: int
    text: str
    is_shown: bool = False
    #: The file in the package that holds a picture.
    member: str | None = None


class Sheet(ABC):
    name: str
    is_hidden: bool
    #: The extent that the file claims, which may be wrong.
    extent: Area | None = None
    #: Too long to look through before the first row is shown.
    is_long = False

    @abstractmethod
    def stored_rows(self) -> Iterator[Row]: ...

    @abstractmethod
    def merges(self) -> list[Area]: ...

    @abstractmethod
    def hidden_columns(self) -> list[range]: ...

    def tables(self) -> dict[str, Area]:
        return {}

    def remarks(self) -> list[Remark]:
        return []

    def outline(self) -> list[str]:
        return []

    def closing_remarks(self) -> list[Remark]:
        """Those that are only known once the whole sheet has been read."""
        return []


@dataclass
class Book:
    sheets: list[Sheet]
    names: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def sheet(self, wanted: str) -> Sheet:
        for key in (str, lambda name: " ".join(name.casefold().split())):
            if found := [sheet for sheet in self.sheets if key(sheet.name) == key(wanted)]:
                return found[0]
        names = ", ".join(f'"{sheet.name}"' for sheet in self.sheets)
        raise Unreadable(f'it has no sheet "{wanted}". Its sheets are {names}')


@cache
def column_index(name: str) -> int:
    index = 0
    for letter in name.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    if not 0 < index <= 16384:
        raise ValueError(f"there is no column {name}")
    return index - 1


def letters(index: int) -> str:
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def parse_area(text: str) -> Area | None:
    found = re.fullmatch(r"([A-Z]{1,3})(\d{1,7})(?::([A-Z]{1,3})(\d{1,7}))?", text.upper().replace("$", ""))
    if not found:
        return None
    return Area(int(found[2]), column_index(found[1]), int(found[4] or found[2]), column_index(found[3] or found[1]))
