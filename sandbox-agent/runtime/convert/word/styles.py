"""What a paragraph inherits: its rank as a heading, and its automatic number."""

import re
from collections import defaultdict

from numerals import numeral
from ooxml import Element, PackagePart, attribute, every, find, is_on, value
from signs import DINGBATS, in_font

LEVELS = 9
TICKS = set("☑☒☐✓✗✔✘□")


class Styles:
    def __init__(self, main: PackagePart) -> None:
        def index(kind: str, name: str, key: str) -> dict[str, Element]:
            return {attribute(entry, key): entry for part in main.related(kind) for entry in every(part.root, name)}

        self.styles = index("styles", "style", "styleId")
        self.lists = index("numbering", "num", "numId")
        self.definitions = index("numbering", "abstractNum", "abstractNumId")
        self.counters: dict[str, dict[int, int]] = defaultdict(dict)
        self.begun: set[tuple[str, int]] = set()
        self.notes: dict[str, dict[str, int]] = defaultdict(dict)
        self.found: dict[tuple[str, str], Element | None] = {}

    def lineage(self, style: str) -> list[str]:
        names: list[str] = []
        while style in self.styles and style not in names:
            names.append(style)
            style = value(self.styles[style], "basedOn")
        return names

    def inherited(self, style: str, path: str) -> Element | None:
        if (style, path) not in self.found:
            settings = (find(self.styles[name], path) for name in self.lineage(style))
            self.found[style, path] = next((setting for setting in settings if setting is not None), None)
        return self.found[style, path]

    def marking(self, paragraph: Element) -> str:
        """Its style, if that hides or strikes its text."""
        style = value(paragraph, "pPr/pStyle")
        paths = ("rPr/vanish", "rPr/strike", "rPr/dstrike")
        return style if style and any(is_on(self.inherited(style, path)) for path in paths) else ""

    def marker(self, paragraph: Element) -> str:
        """Counts the paragraph, so it is asked once for each, in order."""
        style = value(paragraph, "pPr/pStyle")

        def setting(path: str) -> str:
            return value(paragraph, path) or attribute(self.inherited(style, path))

        label, level = self.label(setting("pPr/numPr/numId"), setting("pPr/numPr/ilvl"), style)
        # A style's id is in the author's language; its name is always English.
        named = re.fullmatch(r"title|heading (\d)", attribute(self.inherited(style, "name")).lower())
        rank = int(named[1] or 1) if named else int(setting("pPr/outlineLvl") or LEVELS) + 1
        return ("#" * rank + " " if rank <= LEVELS else "  " * level) + (f"{label} " if label else "")

    def note_mark(self, kind: str, note: Element) -> str:
        """Footnotes, endnotes and comments are numbered as they come, whatever ids the file gives them."""
        numbers = self.notes[kind[0]]
        return f"[^{kind[0]}{numbers.setdefault(attribute(note, 'id'), len(numbers) + 1)}]"

    def definition_of(self, list_id: str) -> str:
        own = value(self.lists.get(list_id), "abstractNumId")
        linked = self.inherited(value(self.definitions.get(own), "numStyleLink"), "pPr/numPr/numId")
        return value(self.lists.get(attribute(linked)), "abstractNumId") or own

    def label(self, list_id: str, given_level: str, style: str) -> tuple[str, int]:
        if list_id not in self.lists:
            return "", 0
        definition = self.definition_of(list_id)
        sources = every(self.definitions.get(definition), "lvl") + every(self.lists[list_id], "lvl")
        levels = {int(attribute(entry, "ilvl") or 0): entry for entry in sources}
        by_style = (at for at, entry in levels.items() if style and value(entry, "pStyle") == style)
        level = int(given_level or next(by_style, 0))
        numbers = self.advance(list_id, definition, level, levels)
        entry = levels.get(level)
        pattern = value(entry, "lvlText")
        if entry is None or format_of(entry) == "bullet":
            font = attribute(find(entry, "rPr/rFonts"), "ascii")
            sign = in_font(pattern, font) if font.lower() in DINGBATS else pattern
            return sign if sign in TICKS else "-", level

        def shown(match: re.Match[str]) -> str:
            at = int(match[1]) - 1
            kind = "decimal" if is_on(find(entry, "isLgl")) else format_of(levels.get(at))
            return numeral(numbers.get(at, 1), kind)

        return re.sub(r"%(\d)", shown, pattern), level

    def advance(self, list_id: str, definition: str, level: int, levels: dict[int, Element]) -> dict[int, int]:
        """Lists with one definition count on together, unless one says where it starts."""
        numbers = self.counters[definition]
        overrides = every(self.lists[list_id], "lvlOverride")
        starts = {int(attribute(entry, "ilvl") or 0): value(entry, "startOverride") for entry in overrides}
        for at in range(min(level, LEVELS) + 1):
            restarts = starts.get(at) and (list_id, at) not in self.begun
            self.begun.add((list_id, at))
            if restarts or at not in numbers:
                numbers[at] = int(starts.get(at) or value(levels.get(at), "start") or 0)
            elif at == level:
                numbers[at] += 1
        for deeper in [at for at in numbers if at > level]:
            if level < int(value(levels.get(deeper), "lvlRestart") or deeper):
                del numbers[deeper]
        return numbers


def format_of(level: Element | None) -> str:
    # A custom format comes with a plain one after it, for older programs.
    return attribute(next(reversed(every(level, "numFmt")), None))
