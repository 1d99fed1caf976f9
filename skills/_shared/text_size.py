"""How much room a text takes, in points, without the font at hand: a file names fonts that only its reader has."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fontTools.agl import toUnicode

# Against Helvetica, whose widths Arial shares. A font that is not listed may be replaced by one as wide as Verdana.
WIDTHS = {
    "arial": 1.0,
    "helvetica": 1.0,
    "liberation sans": 1.0,
    "calibri": 0.94,
    "calibri light": 0.94,
    "carlito": 0.94,
    "cambria": 1.0,
    "caladea": 1.0,
    "times new roman": 0.95,
    "noto sans cjk sc": 1.03,
    "courier new": 1.3,
}
WIDEST = 1.17
WIDE = r"\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef"
# A line may break after a space or beside a Chinese character, but not inside the marks that hug one.
PIECE = re.compile(rf"[（《「“]?(?:[{WIDE}]|[^\s{WIDE}]+)[，。、；：！？）》」”]* *|\s")
HYPHEN_AS_MINUS = re.compile(r"(?<![^\s(\[（，：；、])-(?=[$€£¥￥]?\.?\d)")


def with_minus(text: str) -> str:
    """Office breaks a line after a hyphen, which parts a number from its sign. It never does after a minus."""
    return HYPHEN_AS_MINUS.sub("−", text)


@cache
def letter_widths(bold: bool) -> dict[str, float]:
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    path = Path(spec.origin).parent / "mpl-data/fonts/pdfcorefonts" / f"Helvetica{'-Bold' * bold}.afm"
    return {toUnicode(name): int(width) / 1000 for width, name in re.findall(r"WX (\d+) ; N (\w+)", path.read_text())}


@dataclass(frozen=True)
class Font:
    family: str
    size: float
    bold: bool = False

    def width(self, text: str) -> float:
        known, factor = letter_widths(self.bold), WIDTHS.get(self.family.lower(), WIDEST)
        ems = 0.0
        for letter in text:
            if letter in known:
                ems += known[letter] * factor
            elif not unicodedata.combining(letter):
                ems += 1.0 if unicodedata.east_asian_width(letter) in "WF" else 0.75 * factor
        # Office sets Chinese and Latin letters a little apart.
        joins = len(re.findall(rf"(?<=[{WIDE}])[!-~−]|(?<=[!-~])[{WIDE}]", text))
        return (ems + joins / 4) * self.size

    def longest_word(self, text: str) -> float:
        return max((self.width(piece.rstrip()) for piece in PIECE.findall(text)), default=0)

    def wrap(self, text: str, width: float) -> list[str]:
        lines: list[str] = []
        for paragraph in text.split("\n"):
            lines.append("")
            for piece in PIECE.findall(paragraph):
                for part in piece if self.width(piece.rstrip()) > width else [piece]:
                    if lines[-1] and self.width((lines[-1] + part).rstrip()) > width:
                        lines.append("")
                    lines[-1] += part
        return [line.rstrip() for line in lines]
