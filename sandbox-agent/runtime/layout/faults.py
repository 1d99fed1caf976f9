from dataclasses import dataclass
from typing import Literal

Kind = Literal["overflow", "overlap", "clipped", "tiny", "empty", "parted", "placeholder", "formula"]


@dataclass(frozen=True)
class Fault:
    kind: Kind
    page: int | None
    message: str
    """Says what is wrong, and how to mend it."""
    place: str = ""
    """Where a page's number is not enough, such as a sheet and a cell."""


def quoted(text: str) -> str:
    words = " ".join(text.split())
    return f'"{words if len(words) <= 48 else words[:47] + "…"}"'
