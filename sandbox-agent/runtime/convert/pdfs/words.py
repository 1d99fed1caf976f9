"""The words of a page with their places, in the order in which the file draws them."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple, Self

import pypdfium2 as pdfium
from pypdfium2 import raw
from signs import Look, in_font, join_runs

#: PDFium gives these for a hyphen at the end of a line, but also for a shape whose letter it does not know.
HYPHEN_OR_UNKNOWN = re.compile(r"[\ufffe\x02]")
HYPHEN = "\ufffe"
WORD = re.compile(r"[^\s\ufffe]+\ufffe?|\ufffe")
RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
#: Either could be raised in the middle of a word, or be a letter of a font of symbols.
NEEDS_A_LOOK = re.compile(r"[^\d.,]\d|\d[^\d.,]|[\uf000-\uf0ff]")


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def area(self) -> float:
        return self.width * self.height

    def holds(self, other: Self) -> bool:
        """Its middle, that is."""
        x, y = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= x < self.right and self.bottom <= y < self.top

    def shared_height(self, other: Self) -> float:
        return min(self.top, other.top) - max(self.bottom, other.bottom)

    def gap_to(self, other: Self) -> float:
        """Sideways. Negative if one is over the other."""
        return max(other.left - self.right, self.left - other.right)

    def joined(self, other: Self) -> "Box":
        return Box(min(self[0], other[0]), min(self[1], other[1]), max(self[2], other[2]), max(self[3], other[3]))

    def turned(self, quarters: int) -> "Box":
        box: Box = self
        for _ in range(quarters % 4):
            box = Box(-box.top, box.left, -box.bottom, box.right)
        return box


@dataclass(slots=True)
class Word:
    text: str
    box: Box
    baseline: float
    #: What the file has before it: nothing, a space or a line's end.
    before: str = " "
    is_field: bool = False
    #: Where its letters are in the page's text.
    span: range = range(0)


type Line = list[Word]


class PageText:
    """Places are given as if the page were turned so that most of its text is upright."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.source = page.get_textpage()
        self.handle = self.source.raw
        length = self.source.count_chars()
        self.text: str = self.source.get_text_range()
        if len(self.text) != length:
            codes = (raw.FPDFText_GetUnicode(self.handle, index) for index in range(length))
            self.text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        self.text = HYPHEN_OR_UNKNOWN.sub(
            lambda found: HYPHEN if raw.FPDFText_IsHyphen(self.handle, found.start()) else "\ufffd", self.text
        )
        sample = (index for index in range(0, length, length // 40 + 1) if not self.text[index].isspace())
        angles = Counter(round(raw.FPDFText_GetCharAngle(self.handle, index) / math.pi * 2) for index in sample)
        self.quarters = angles.most_common(1)[0][0] % 4 if angles else -page.get_rotation() // 90 % 4
        self.matrix = raw.FS_MATRIX()
        self.rectangle, self.x, self.y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()

    def box(self, index: int) -> Box:
        found = self.rectangle
        raw.FPDFText_GetLooseCharBox(self.handle, index, found)
        box = Box(found.left, found.bottom, found.right, found.top)
        return box.turned(self.quarters) if self.quarters else box

    def baseline(self, index: int) -> float:
        raw.FPDFText_GetCharOrigin(self.handle, index, self.x, self.y)
        return (self.y.value, self.x.value, -self.y.value, -self.x.value)[self.quarters]

    def word(self, text: str, start: int, end: int, baseline: float, before: str) -> Word:
        """Its height comes from its font's size, since many fonts state no height of their own."""
        box = self.box(start).joined(self.box(end - 1))
        raw.FPDFText_GetMatrix(self.handle, start, self.matrix)
        size = raw.FPDFText_GetFontSize(self.handle, start) * math.hypot(self.matrix.c, self.matrix.d)
        # A font that is drawn from bitmaps has a size in units of its own.
        if not box.height / 3 < size < box.height * 20:
            size = max(box.height, 1)
        box = Box(box.left, baseline - size / 4, box.right, baseline + size * 0.85)
        return Word(text, box, baseline, before, span=range(start, end))

    def cut(self, word: Word, rule: Box) -> list[Word]:
        """Into the letters that lie along the rule, and those that do not."""
        pieces: list[Word] = []
        for _, same in groupby(word.span, lambda index: rule.left < sum(self.box(index)[::2]) / 2 < rule.right):
            run = list(same)
            text = "".join(map(self.letter, run))
            pieces.append(self.word(text, run[0], run[-1] + 1, word.baseline, "" if pieces else word.before))
        return pieces if len(pieces) > 1 else [word]

    def letter(self, index: int) -> str:
        letter = self.text[index]
        if not "\uf000" <= letter <= "\uf0ff":
            return letter
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self.handle, index, name, len(name), None)
        font = re.search(r"Wingdings ?2?|Webdings|Symbol", name.value.decode("latin-1"))
        return in_font(letter, font[0].replace("s2", "s 2")) if font else letter

    def is_askew(self, index: int) -> bool:
        """As a watermark is, or the title of an axis. An italic that is made by slanting is not."""
        raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
        along, across = (self.matrix.b, self.matrix.a) if self.quarters % 2 else (self.matrix.a, self.matrix.b)
        return bool(abs(across) > abs(along) / 200)

    def words(self) -> Iterator[Word]:
        end = 0
        for match in WORD.finditer(self.text):
            start = match.start()
            between = self.text[end:start]
            before = "\n" if "\n" in between or not between else " "
            end = match.end()
            level = self.baseline(start)
            is_level = abs(level - self.baseline(end - 1)) < 0.3
            if (is_level and not NEEDS_A_LOOK.search(match[0])) or self.is_askew(start):
                yield self.word(match[0], start, end, level, before)
                continue
            for baseline, same in groupby(range(start, end), lambda index: round(self.baseline(index), 1)):
                run = list(same)
                yield self.word("".join(map(self.letter, run)), run[0], run[-1] + 1, baseline, before)
                before = ""

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        for word in self.words():
            if lines and (word.before != "\n" or goes_on(lines[-1][-1], word)):
                lines[-1].append(word)
            else:
                lines.append([word])
        return list(map(in_reading_order, lines)) if RIGHT_TO_LEFT.search(self.text) else lines


def in_reading_order(line: Line) -> Line:
    """PDFium turns the letters of Arabic and Hebrew words around, but not always the words of a line."""
    if 2 * sum(bool(RIGHT_TO_LEFT.search(word.text)) for word in line) <= len(line):
        return line
    ordered: Line = []
    from_right = sorted(line, key=lambda word: -word.box.right)
    for is_theirs, run in groupby(from_right, lambda word: bool(RIGHT_TO_LEFT.search(word.text))):
        ordered += list(run)[:: 1 if is_theirs else -1]
    for last, word in pairwise(ordered):
        word.before = " " if last.box.gap_to(word.box) > word.box.height / 10 else ""
    return ordered


def goes_on(last: Word, word: Word) -> bool:
    """PDFium also ends a line before a raised digit, and between the cells of a row."""
    least = min(last.box.height, word.box.height)
    return word.box.left > last.box.right - least / 2 and last.box.shared_height(word.box) > least / 3


def bounds(words: Line) -> Box:
    left, bottom, right, top = zip(*(word.box for word in words), strict=True)
    return Box(min(left), min(bottom), max(right), max(top))


def text_of(words: Line) -> str:
    runs: list[tuple[str, Look]] = []
    base = words[0]
    for index, word in enumerate(words):
        last = words[index - 1] if index else None
        # One at the start of a line is measured against what follows it.
        look = look_of(word, base if last else words[min(1, len(words) - 1)])
        if last and word.before:
            is_tight = last.box.gap_to(word.box) < 0.12 * base.box.height
            if not (is_tight and (look or runs[-1][1] or word.before == "\n")):
                runs.append((" ", ""))
        runs.append((word.text, look))
        base = base if look else word
    text = join_runs(runs).replace(HYPHEN, "-")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def look_of(word: Word, base: Word) -> Look:
    size = base.box.height
    rise = word.baseline - base.baseline
    if abs(rise) < 0.06 * size or word.box.height > 0.93 * size or base.box.shared_height(word.box) <= 0:
        return ""
    # The small print of a neighbouring cell is no index.
    if base.box.gap_to(word.box) > 2 * size:
        return ""
    return "raised" if rise > 0.15 * size else "lowered" if rise < 0 else ""
