"""Says what differs between two versions of a Word, Excel or PowerPoint file, and what the second has lost."""

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches

from common import Problem, run
from compare_books import compare_books
from edit_deck import SHAPES, name_of, words_of
from edit_document import stories_of
from lxml import etree
from office_package import Element, Package, select, tag
from paragraphs import differences, is_fallback, paragraphs_in, text_of
from row_moves import Move
from slide_charts import series_of
from slide_list import slides_of

MOST_LINES, CONTEXT = 60, 25
FEATURES = {
    "sparkline": "sparklines",
    "cfRule": "conditional formats",
    "dataValidation": "validation rules",
    "pivotTableDefinition": "pivot tables",
    "chartSpace": "charts",
    "sp": "shapes",
    "pic": "pictures",
    "comment": "comments",
    "footnoteReference": "footnotes",
    "sdt": "content controls",
    "oMath": "equations",
    "timing": "animations",
}
FEATURE = re.compile(rf"<(?:\w+:)?({'|'.join(FEATURES)})[ >]".encode())


def describe(old: Package, new: Package, moves: Sequence[Move] = ()) -> Iterator[str]:
    kind = old.main.partition("/")[0]
    if kind != new.main.partition("/")[0]:
        raise Problem("The two files are not of one kind.")
    found = list(
        compare_books(old, new, moves)
        if kind == "xl"
        else compare_documents(old, new)
        if kind == "word"
        else compare_decks(old, new)
    )
    yield from found[:MOST_LINES]
    if len(found) > MOST_LINES:
        yield f"And {len(found) - MOST_LINES:,} more differences."
    before, after = ({part: package.read(part) for part in package.names} for package in (old, new))
    same = {part for part in before if before[part] == after.get(part)}
    had, has = (
        Counter(name.decode() for part in parts.keys() - same for name in FEATURE.findall(parts[part]))
        for parts in (before, after)
    )
    if lost := had - has:
        yield f"Gone: {', '.join(f'{count} of its {FEATURES[name]}' for name, count in lost.items())}."
    yield f"{len(same)} of the original's {len(before)} parts are the same, byte for byte."
    groups = {
        "Changed": before.keys() & after.keys() - same,
        "Added": after.keys() - before.keys(),
        "Removed": before.keys() - after.keys(),
    }
    yield from (f"{verb}: {', '.join(sorted(parts))}" for verb, parts in groups.items() if parts)


def short(text: str) -> str:
    return f'"{text if len(text) <= 120 else text[:119] + "…"}"'.replace("\n", " / ")


def rewording(old: str, new: str) -> str:
    """The changed stretch of a text, with some words around it."""
    changes = list(differences(old, new))
    start, kept = max(0, changes[-1][0] - CONTEXT), max(0, len(old) - changes[0][1] - CONTEXT)
    return " → ".join(
        short("…" * bool(start) + text[start : len(text) - kept] + "…" * bool(kept)) for text in (old, new)
    )


def compare_texts(place: str, old: list[str], new: list[str]) -> Iterator[str]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            continue
        come = new[new_start:new_end]
        for text in old[start:end]:
            # One for one, it was reworded. Among several, only a text that resembles it can be its new form.
            alike = come[:1] if end - start == new_end - new_start == 1 else get_close_matches(text, come[:10], 1, 0.5)
            if not alike:
                yield f"{place}: removed {short(text)}"
                continue
            at = come.index(alike[0])
            yield from (f"{place}: added {short(other)}" for other in come[:at])
            if text != alike[0]:
                yield f"{place}: {rewording(text, alike[0])}"
            del come[: at + 1]
        yield from (f"{place}: added {short(text)}" for text in come)


def texts_in(roots: Iterable[Element]) -> list[str]:
    return [text for paragraph in paragraphs_in(*roots) if (text := text_of(paragraph)) and not is_fallback(paragraph)]


def compare_documents(old: Package, new: Package) -> Iterator[str]:
    places = {
        "Text": "document",
        "Header": "hdr",
        "Footer": "ftr",
        "Footnote": "footnotes",
        "Endnote": "endnotes",
        "Comment": "comments",
    }
    roots = [
        [package.xml(part) for part in stories_of(package) + package.linked(package.main, "comments")]
        for package in (old, new)
    ]
    for place, name in places.items():
        yield from compare_texts(
            place, *(texts_in(root for root in some if root.tag == tag(f"w:{name}")) for some in roots)
        )
    before, after = (sum(len(select(root, "//w:ins[w:r] | //w:del[w:r]")) for root in some) for some in roots)
    if before != after:
        yield f"Tracked insertions and deletions: {before} → {after}"


def compare_decks(old: Package, new: Package) -> Iterator[str]:
    before, after = ({entry.get("id"): part for entry, part in slides_of(package).items()} for package in (old, new))
    for number, key in enumerate(before, 1):
        if key not in after:
            yield f"Slide {number} of the original was removed."
    if [key for key in before if key in after] != [key for key in after if key in before]:
        order = ", ".join(str(list(before).index(key) + 1) for key in after if key in before)
        yield f"The original's slides now come in the order {order}."
    for number, (key, part) in enumerate(after.items(), 1):
        if key not in before:
            yield f"Slide {number} is new: {short(' / '.join(texts_in([new.xml(part)])))}"
            continue
        yield from compare_shapes(f"Slide {number}", old.xml(before[key]), new.xml(part))
        sides = (old, before[key]), (new, part)
        notes = (texts_in(map(package.xml, package.linked(slide, "notesSlide"))) for package, slide in sides)
        yield from compare_texts(f"Slide {number}, notes", *notes)
        yield from compare_texts(f"Slide {number}, chart", *(figures_of(package, slide) for package, slide in sides))


def compare_shapes(place: str, old: Element, new: Element) -> Iterator[str]:
    before, after = (
        {select(one, "*/p:cNvPr/@id")[0]: one for one in select(root, SHAPES) if one.tag != tag("p:grpSp")}
        for root in (old, new)
    )
    for key, shape in (before | after).items():
        where = f'{place}, "{name_of(shape)}"'
        if key not in before or key not in after:
            yield f"{where}: {'added' if key in after else 'removed'}"
        elif words_of(before[key]) != words_of(shape):
            yield from compare_texts(where, texts_in([before[key]]), texts_in([shape]))
        elif etree.tostring(before[key], method="c14n") != etree.tostring(shape, method="c14n"):
            yield f"{where}: its place, look or picture changed"


def figures_of(package: Package, slide: str) -> list[str]:
    lines = []
    for chart in map(package.xml, package.linked(slide, "chart")):
        lines.append(", ".join(select(chart, "(//c:ser)[1]/*[self::c:cat or self::c:xVal]//c:v/text()")))
        lines += [
            f"{name}: {', '.join(select(one, '(c:val | c:yVal)//c:v/text()'))}"
            for name, one in series_of(chart).items()
        ]
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original")
    parser.add_argument("changed")
    arguments = parser.parse_args()
    print(*describe(Package(arguments.original), Package(arguments.changed)), sep="\n")


if __name__ == "__main__":
    run(main)
