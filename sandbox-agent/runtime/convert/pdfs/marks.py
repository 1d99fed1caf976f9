"""Rules that change what words mean: the bar of a fraction or a root, and a line that strikes out."""

from maths import fraction, term

from pdfs.words import Box, Line, Word, bounds, text_of

MOST_RULES = 150


def apply_rules(lines: list[Line], rules: list[Box]) -> list[Line]:
    level = [rule for rule in rules if rule.width > max(rule.height, 2)]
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
        if struck := [word for word in below if 0.12 < (y - word.baseline) / word.box.height < 0.4]:
            struck[0].text = f"~~{struck[0].text}"
            struck[-1].text += "~~"
        elif signs := [word for word in beside if word.text.endswith("√") and abs(word.box.right - rule.left) < 3]:
            signs[0].text = signs[0].text[:-1]
            lines = replace(lines, below, f"√{term(text_of(below))}", below[0])
        # The rule over a column's total has no text on its own level, as a fraction's bar has.
        elif above and (hosts := [word for word in beside if 0.1 < (y - word.baseline) / word.box.height < 0.45]):
            text = fraction(text_of(above), text_of(below))
            lines = replace(lines, above + below, f"({text})" if "/" in text else text, hosts[0])
    return lines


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
