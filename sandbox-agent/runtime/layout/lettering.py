"""Faults of the text on any rendered page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from faults import Fault, Kind, quoted
from ink import Glyph, Page, Run, hull

CELL_POINTS = 16
PLACEHOLDER = re.compile(
    r"\{\{[^{}]{1,60}\}\}|«[A-Za-z]+_\w+»|\[object Object\]|\b(?:TODO|FIXME|X{3,})\b|^(?:nan|NaN|NaT|undefined)%?$"
    r"|(?i:\blorem ipsum\b|\[(?:insert|add|enter|your|placeholder|tbd|company name)\b[^\]]{0,60}\]"
    r"|\bclick (?:or tap )?(?:here )?to (?:add|edit|enter) (?:text|title|subtitle|master|a date))"
    r"|单击(?:或点击)?此处(?:添加|编辑|输入)|[\[【](?:待填|待补|请填|请输入|插入)[^\]】]{0,30}[\]】]"
)
ERROR_VALUE = re.compile(
    r"#(?:DIV/0!|REF!|NAME\?|VALUE!|NUM!|NULL!|SPILL!|CALC!|N/A\b)"
    r"|Error[!:] (?:Reference source not found|Bookmark not defined)|错误[!！] ?未(?:找到引用源|定义书签)"
)
MONOSPACED = re.compile(r"Mono|Courier|Consol|Menlo", re.IGNORECASE)

type Finding = tuple[Run, Fault]


def check_lettering(page: Page, least_size: float) -> Iterator[Finding]:
    yield from collisions(page)
    yield from unseen(page)
    yield from too_small(page, least_size)
    # Code may well speak of such things.
    for run in (run for run in page.runs if not MONOSPACED.search(run.font)):
        for kind, message in leftovers(run.text):
            yield run, Fault(kind, page.number, message)


def leftovers(text: str) -> Iterator[tuple[Kind, str]]:
    for found in PLACEHOLDER.finditer(text):
        yield "placeholder", f"{quoted(found[0])} was left in. Fill it in or take it out."
    for found in ERROR_VALUE.finditer(text):
        yield "formula", f"{quoted(found[0])} stands where a value should. Mend its source."


def collisions(page: Page) -> Iterator[Finding]:
    grid: dict[tuple[int, int], list[tuple[Run, Glyph]]] = defaultdict(list)
    pairs: dict[tuple[Run, Run], set[int]] = defaultdict(set)
    for run in (run for run in page.runs if not is_watermark(run)):
        for glyph in run.glyphs:
            if not glyph.text.isalnum() or not glyph.is_seen or glyph.box.share_in(page.box) == 0:
                continue
            left, top, right, bottom = (int(edge // CELL_POINTS) for edge in glyph.box)
            for cell in product(range(left, right + 1), range(top, bottom + 1)):
                for earlier, other in grid[cell][-40:]:
                    if earlier is not run and collide(glyph, other):
                        pairs[earlier, run].add(id(glyph))
                grid[cell].append((run, glyph))
    for (under, over), letters in pairs.items():
        # Single letters touch in formulas, and a shadow repeats its text.
        is_shadow = under.text == over.text and under.box.share_in(over.box) > 0.7
        if not is_shadow and (len(letters) > 1 or min(len(under.glyphs), len(over.glyphs)) > 1):
            message = f"{quoted(over.text)} is printed over {quoted(under.text)}. Move or shorten one of them."
            yield over, Fault("overlap", page.number, message)


def collide(one: Glyph, other: Glyph) -> bool:
    # The upright boxes of slanted letters overlap well before the letters do.
    least = 0.6 if 0.1 < abs(one.angle) < 1.5 else 0.2
    return max(one.box.share_in(other.box), other.box.share_in(one.box)) > least


def is_watermark(run: Run) -> bool:
    return run.size >= 36 and 0.1 < abs(run.glyphs[0].angle) < 1.5


def unseen(page: Page) -> Iterator[Finding]:
    for run in page.runs:
        lost = [glyph for glyph in run.glyphs if not glyph.is_seen]
        if not lost or is_watermark(run):
            continue
        box, text = hull(glyph.box for glyph in lost), quoted(run.text)
        distance, side = box.beyond(page.box)
        if distance > 0:
            fault = Fault("overflow", page.number, f"{text} runs off the {side} of the page. Shorten or move it.")
        elif any(one.is_solid and one.layer > lost[-1].layer and box.share_in(one.box) > 0.5 for one in page.drawings):
            fault = Fault("overlap", page.number, f"{text} is covered by a picture, chart or shape. Move one of them.")
        elif len(lost) < sum(glyph.text.isalnum() for glyph in run.glyphs):
            fault = Fault("clipped", page.number, f"{text} is partly cut off or hidden. Give it more room.")
        else:
            fault = Fault("clipped", page.number, f"{text} is cut off, or has the colour of its ground.")
        yield run, fault


def too_small(page: Page, least_size: float) -> Iterator[Finding]:
    small, carrier = [], None
    for run in page.runs:
        is_script = carrier is not None and abs(run.baseline - carrier.baseline) < carrier.size and len(run.text) < 12
        if run.size >= least_size - 0.15:
            carrier = run
        elif not is_script and any(glyph.text.isalnum() for glyph in run.glyphs):
            small.append(run)
    if sum(len(run.glyphs) for run in small) >= 6:
        worst = min(small, key=lambda run: (round(run.size), -len(run.text)))
        others = f", and {len(small) - 1} more pieces of text are too small" if len(small) > 1 else ""
        message = f"{quoted(worst.text)} is set in {worst.size:.1f} pt{others}. Use {least_size:.0f} pt or more."
        yield worst, Fault("tiny", page.number, message)
