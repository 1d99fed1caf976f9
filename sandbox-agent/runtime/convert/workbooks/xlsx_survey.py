"""Finds what a sheet stores around its cells, by searching its bytes: many times quicker than parsing them."""

import html
import re
from collections.abc import Iterator
from typing import IO

from .model import Area, column_index
from .xlsx_rows import moved

BLOCK = 2**20
MOST_FORMULAS = 20
TAG = rb"<(?:\w{1,20}:)?"
FORMULA = re.compile(
    TAG + rb'c [^<>]{0,200}?\br="([A-Z]{1,3})(\d{1,7})"[^<>]{0,200}>\s{0,99}' + TAG + rb"f\b[^<>]{0,300}>([^<]*)"
)
MARGIN = re.compile(TAG + rb"(?:odd|even|first)(Header|Footer)(?:\s[^<>]{0,99})?>([^<]{1,2000})")
#: In a printed header: a font, a colour, a size, or a field such as the page's number. `&&` is an ampersand.
MARGIN_CODE = re.compile(r'&(?:(&)|([LCRPNDTFAZG])|"[^"]{0,99}"|K[\w+-]{6}|\d{1,3}|.)')


def print_margins(tail: bytes) -> list[str]:
    """The words that are printed above and below each page, which may hold the table's unit."""
    lines = []
    for kind, raw in MARGIN.findall(tail):
        coded = html.unescape(raw.decode(errors="replace"))
        words = MARGIN_CODE.sub(lambda code: code[1] or " " * bool(code[2]), coded).split()
        if set(words) - {"Page", "of", "/", "-"}:
            lines.append(f"Printed {kind.decode().lower()}: {' '.join(words)}")
    return list(dict.fromkeys(lines))


def tail_of(sheet: IO[bytes]) -> bytes:
    """All that follows the last row."""
    kept = b""
    while block := sheet.read(BLOCK):
        kept = kept[-40:] + block
        if b"sheetData" in kept and (end := re.search(rb"</(?:\w{1,20}:)?sheetData>|sheetData ?/>", kept)):
            return kept[end.end() :] + sheet.read()
    return b""


def elements(content: bytes, tag: str) -> Iterator[dict[str, str]]:
    """The attributes of each element of that name."""
    for found in re.finditer(TAG + tag.encode() + rb"(\s[^<>]*)?>", content):
        pairs = re.findall(r"""\b(\w{1,30})=(?:"([^"]*)"|'([^']*)')""", (found[1] or b"").decode(errors="replace"))
        yield {name: html.unescape(double or single) for name, double, single in pairs}


def formulas_in(content: bytes) -> list[str]:
    """Such as `E2:E90 =C2*D2`: one entry for a formula that was filled down."""
    if b"<f" not in content and b":f" not in content:
        return []
    runs: list[tuple[Area, str]] = []
    latest: dict[int, int] = {}
    for found in FORMULA.finditer(content):
        column, row, text = column_index(found[1].decode()), int(found[2]), html.unescape(found[3].decode())
        area, first = runs[latest[column]] if column in latest else (None, "")
        if area and area.bottom == row - 1 and (not text or text == moved(first, row - area.top, 0)):
            runs[latest[column]] = (area._replace(bottom=row), first)
        elif len(runs) > MOST_FORMULAS:
            break
        else:
            latest[column] = len(runs)
            runs.append((Area(row, column, row, column), text))
    listed = [f"{area} ={text[:200]}" if text else f"{area} filled across" for area, text in runs[:MOST_FORMULAS]]
    return [entry.replace("_xlfn.", "") for entry in listed] + ["and more"] * (len(runs) > MOST_FORMULAS)
