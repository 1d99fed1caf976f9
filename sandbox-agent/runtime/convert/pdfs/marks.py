"""Rules that change what words mean: the bar of a fraction or a root, and a line that strikes out."""

from collections import defaultdict
from itertools import groupby

from maths import fraction, term

from pdfs.words import Box, Line, PageText, Word, bounds, text_of

MOST_RULES = 150
#: In points above the baseline.
DEEPEST_STRIKE = 16


def apply_rules(source: PageText, rules: list[Box]) -> list[Line]:
    lines = source.lines()
    level = [rule for rule in rules if rule.width > max(rule.height, 2)]
    if level:
        strike_out(source, lines, level)
    if len(level) > MOST_RULES:
        return lines
    # The narrowest first, which in an equation is the innermost.
    for rule in sorted(level, key=lambda rule: rule.width):
        y = (rule.bottom + rule.top) / 2
        near = [word for line in lines if abs(line[0].baseline - y) < 3 * line[0].box.height for word in line]
        spanned = [word for word in near if rule.left - 2 < word.box.left and word.box.right < rule.right + 2]
        above = [word for word in spanned if 0 < word.baseline - y < 0.8 * word.box.height]
        below = [word for word in spanned if 0 < y - word.baseline < 1.3 * word.box.height]
        if not below or bounds(above + below).width < rule.width - 0.8 * below[0].box.height:
            continue
        beside = [word for word in near if -1.5 < word.box.gap_to(rule) < 1.5 * word.box.height]
        if any(runs_through(rule, word) for word in below):
            continue
        if signs := [word for word in beside if word.text.endswith("√") and abs(word.box.right - rule.left) < 3]:
            signs[0].text = signs[0].text[:-1]
            lines = replace(lines, below, f"√{term(text_of(below))}", below[0])
        # The rule over a column's total has no text on its own level, as a fraction's bar has.
        elif above and (hosts := [word for word in beside if 0.1 < (y - word.baseline) / word.box.height < 0.45]):
            text = fraction(text_of(above), text_of(below))
            lines = replace(lines, above + below, f"({text})" if "/" in text else text, hosts[0])
    return lines


def strike_out(source: PageText, lines: list[Line], rules: list[Box]) -> None:
    """Also within a word: where 30 was changed to 45, the page has "3045"."""
    by_level: dict[int, dict[int, Line]] = defaultdict(dict)
    for index, line in enumerate(lines):
        for word in line:
            by_level[round(word.baseline)][index] = line
    struck: set[range] = set()
    for rule in rules:
        near = {at: line for drop in range(DEEPEST_STRIKE) for at, line in by_level[round(rule.top) - drop].items()}
        for line in near.values():
            crossed = [word for word in line if runs_through(rule, word)]
            # A rule that goes on beyond the words belongs to a table or a chart.
            if not crossed or bounds(crossed).width < rule.width - 0.8 * crossed[0].box.height:
                continue
            line[:] = [piece for word in line for piece in (source.cut(word, rule) if word in crossed else [word])]
            middles = ((word, (word.box.left + word.box.right) / 2) for word in line if runs_through(rule, word))
            struck |= {word.span for word, middle in middles if rule.left < middle < rule.right}
    for line in lines if struck else ():
        for is_struck, same in groupby(line, lambda word: word.span in struck):
            if is_struck:
                run = list(same)
                run[0].text = f"~~{run[0].text}"
                run[-1].text += "~~"


def runs_through(rule: Box, word: Word) -> bool:
    rise = (rule.bottom + rule.top) / 2 - word.baseline
    return 0.12 < rise / word.box.height < 0.4 and word.box.gap_to(rule) < -1


def replace(lines: list[Line], words: Line, text: str, host: Word) -> list[Line]:
    """Puts one word for those, on the host's line, and mends the line that they broke."""
    box = bounds(words)
    whole = Word(text, Box(box.left, host.box.bottom, box.right, host.box.top), host.baseline)
    gone = set(map(id, words))
    touched = [
        index
        for index, line in enumerate(lines)
        if any(id(word) in gone or word is host or is_beside(word, whole) for word in line)
    ]
    others = [word for index in touched for word in lines[index] if id(word) not in gone and word.text]
    level = [word for word in others if word.box.shared_height(whole.box) > word.box.height / 2]
    mended = sorted([whole, *level], key=lambda word: word.box.left)
    gone |= set(map(id, level))
    rest = [[word for word in line if id(word) not in gone and word.text] for line in lines]
    rest.insert(touched[0], mended)
    return [line for line in rest if line]


def is_beside(word: Word, other: Word) -> bool:
    return abs(word.baseline - other.baseline) < 2 and word.box.gap_to(other.box) < 1.5 * other.box.height
