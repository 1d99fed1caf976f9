"""Outlook stores most messages as compressed RTF ([MS-OXRTFCP]) with their HTML wrapped inside ([MS-OXRTFEX]).
The plain text beside it has lost the tables, the raised digits and the places of pictures."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

#: What the window holds before the first byte.
PRESET = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor "
    rb"MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)
WINDOW = 4096
TOKEN = re.compile(rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([^\r\n])", re.DOTALL)
FONT = re.compile(rb"\\f(\d{1,6})\\[^;{}]{0,80}?fcharset(\d{1,3})")
CHARSETS = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
CHARSETS |= {186: 1257, 204: 1251, 222: 874, 238: 1250}
SIGNS = {b"par": "\n", b"tab": "\t", b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”"}
SIGNS |= {b"bullet": "•", b"endash": "–", b"emdash": "—", b"~": "\xa0", b"_": "-", b"{": "{", b"}": "}", b"\\": "\\"}
UNSEEN = (b"*", b"fonttbl", b"colortbl", b"stylesheet", b"pntext", b"pict")


class Group(NamedTuple):
    is_unseen: bool = False
    is_only_for_rtf: bool = False
    font: int | None = None
    #: How many bytes stand in for each Unicode letter.
    stand_ins: int = 1


def decompress(stored: bytes) -> bytes:
    if stored[8:12] != b"LZFu":
        return stored[16:]
    text, source = bytearray(PRESET), iter(stored[16:])
    for flags in source:
        for bit, byte in zip(range(8), source, strict=False):
            if not flags >> bit & 1:
                text.append(byte)
                continue
            start, length = divmod(byte << 8 | next(source, 0), 16)
            if not (distance := (len(text) - start) % WINDOW):
                return bytes(text[len(PRESET) :])
            for _ in range(length + 2):
                text.append(text[-distance])
    raise ValueError("the end of its text is missing")


def wrapped_html(rtf: bytes) -> str:
    """Nothing if the message was not written as HTML."""
    if rb"\fromhtml1" not in rtf[:200]:
        return ""
    runs = groupby(pieces(rtf), lambda piece: piece[1])
    return "".join(b"".join(piece[0] for piece in run).decode(encoding, "replace") for encoding, run in runs)


def pieces(rtf: bytes) -> Iterator[tuple[bytes, str]]:
    """Each with its encoding, which depends on the font."""
    declared = re.search(rb"\\ansicpg(\d{3,5})", rtf[:200])
    usual = int(declared[1]) if declared else 1252
    pages: dict[int | None, int] = {int(font): CHARSETS.get(int(charset), usual) for font, charset in FONT.findall(rtf)}
    group, outer, skipped = Group(), [], 0
    for word, number, code, sign, letter in TOKEN.findall(rtf):
        name, is_shown = word or sign, not (group.is_unseen or group.is_only_for_rtf)
        if letter == b"{":
            outer.append(group)
        elif letter == b"}":
            group, skipped = outer.pop() if outer else group, 0
        elif skipped:
            skipped -= 1
        elif name == b"htmltag":
            group = Group(stand_ins=group.stand_ins)
        elif name in UNSEEN:
            group = group._replace(is_unseen=True)
        elif name == b"htmlrtf":
            group = group._replace(is_only_for_rtf=number != b"0")
        elif name == b"f":
            group = group._replace(font=int(number or 0))
        elif name == b"uc":
            group = group._replace(stand_ins=int(number or 0))
        elif name == b"u":
            skipped = group.stand_ins
            if is_shown:
                yield (int(number or 0) % 2**16).to_bytes(2), "utf-16-be"
        elif is_shown and name in SIGNS:
            yield SIGNS[name].encode(), "utf-8"
        elif is_shown and not name and letter != b"\0":
            yield letter or bytes.fromhex(code.decode()), f"cp{pages.get(group.font, usual)}"
