"""Paragraphs, tables and what stands in them."""

import re
from collections.abc import Iterable, Iterator

from drawings import Drawings, description_of
from grid import Cell, table
from maths import piece
from members import read_inline
from ooxml import Element, PackagePart, attribute, children, every, find, is_on, tag, value
from reading import Request
from signs import Look, in_font, join_runs

from word.changes import changes_in
from word.forms import Field, settle_controls
from word.styles import Styles

type Runs = Iterator[tuple[str, Look]]

SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
#: Properties, and what a tracked change removed.
UNSEEN = {"pPr", "rPr", "sdtPr", "sdtEndPr", "tcPr", "sectPr", "del", "moveFrom"}
SHIFTS: dict[str, Look] = {"superscript": "raised", "subscript": "lowered"}
REPEATED = re.compile(r"(\[Not shown: a shape[^\[\]]{0,40}\])\1+")
#: In half points. Typists raise a digit by hand, but also nudge whole lines.
LEAST_SHIFT = 5
#: In EMU: 5 by 6 inches.
PAGE_SIZED = 30 * 914400**2


class Body:
    def __init__(self, request: Request, part: PackagePart, styles: Styles) -> None:
        self.drawings = Drawings(request, part)
        self.part = part
        self.styles = styles
        self.fields: list[Field] = []
        #: The style of the paragraph at hand, if it hides or strikes its text.
        self.marking_style = ""

    def one_line(self, parent: Element) -> str:
        return " ".join(self.blocks(parent).split())

    def blocks(self, elements: Iterable[Element]) -> str:
        listed = list(children(elements))
        for element in listed:
            settle_controls(element)
        # Whoever keeps the text, as a search index does, must not find what was deleted.
        is_kept = self.drawings.request.whole
        return "".join(self.block(element) + ("" if is_kept else changes_in(element)) for element in listed)

    def block(self, element: Element, nested: bool = False) -> str:
        match tag(element):
            case "p":
                outer, self.marking_style = self.marking_style, self.styles.marking(element)
                text = REPEATED.sub(r"\1", join_runs(self.runs(element))).strip()
                self.marking_style = outer
                if not text and any(find(element, f"pPr/rPr/{name}") is not None for name in ("del", "moveFrom")):
                    return ""
                marker = self.styles.marker(element)
                return f"{marker}{text}\n" if text or marker.strip("#- ") else ""
            case "tbl" if nested:
                rows: dict[int, list[str]] = {}
                for cell in self.cells(element):
                    rows.setdefault(cell.row, []).append(cell.text.strip())
                return f"[table: {' // '.join('; '.join(row) for row in rows.values())}]\n"
            case "tbl":
                repeated = sum(is_on(find(row, "trPr/tblHeader")) for row in within(element, "tr"))
                return f"\n{table(self.cells(element), repeated)}\n"
            case "oMathPara" | "oMath":
                return f"{piece(element)}\n"
            case "altChunk" if chunk := self.part.follow(element):
                return read_inline(self.drawings.request, chunk.name, lambda: chunk.archive.open(chunk.name))
            case name:
                return "" if name in UNSEEN else "".join(self.block(child, nested) for child in children(element))

    def cells(self, element: Element) -> list[Cell]:
        cells: list[Cell] = []
        above: dict[int, Cell] = {}
        for number, row in enumerate(row for row in within(element, "tr") if find(row, "trPr/del") is None):
            column = int(value(row, "trPr/gridBefore") or 0)
            for entry in within(row, "tc"):
                text, span = self.block(entry, nested=True), int(value(entry, "tcPr/gridSpan") or 1)
                if continues(entry, "vMerge") and column in above:
                    above[column].rows = number - above[column].row + 1
                    above[column].text += text
                elif continues(entry, "hMerge") and cells:
                    cells[-1].columns += span
                    cells[-1].text += text
                else:
                    above[column] = Cell(text, number, column, columns=span)
                    cells.append(above[column])
                column += span
        return cells

    def runs(self, parent: Element | None) -> Runs:
        for element in children(parent):
            name = tag(element)
            if name == "r":
                yield from self.run(element)
            elif name in ("oMath", "oMathPara"):
                yield piece(element), "equation"
            elif name == "fldSimple":
                shown = list(self.runs(element))
                has_text = any(text.strip() for text, _ in shown)
                yield from [*shown, (Field(element, attribute(element, "instr"), shown=has_text).ending(), "")]
            elif name == "hyperlink" and (link := self.part.link(element)):
                text = join_runs(self.runs(element))
                yield text if link.target.removeprefix("mailto:") in text else f"[{text}]({link.target})", ""
            elif name not in UNSEEN:
                yield from self.runs(element)

    def run(self, run: Element) -> Runs:
        properties = find(run, "rPr")
        for element in children(run):
            name = tag(element)
            if name == "fldChar":
                yield self.field_mark(element), ""
            elif name == "instrText" and self.fields:
                self.fields[-1].code += element.text or ""
            elif name == "rPr" or not all(field.showing for field in self.fields):
                continue
            elif name == "t" or name == "sym":
                text = self.letters(element, properties)
                for field in self.fields:
                    field.shown |= bool(text.strip())
                yield text, self.look(properties, text)
            else:
                yield self.inset(element), ""

    def field_mark(self, mark: Element) -> str:
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self.fields.append(Field(mark))
        elif self.fields and kind == "separate":
            self.fields[-1].showing = True
        elif self.fields:
            return self.fields.pop().ending()
        return ""

    def setting(self, properties: Element | None, name: str) -> Element | None:
        found = find(properties, name)
        if found is None:
            found = self.styles.inherited(value(properties, "rStyle"), f"rPr/{name}")
        if found is None and self.marking_style:
            found = self.styles.inherited(self.marking_style, f"rPr/{name}")
        return found

    def letters(self, element: Element, properties: Element | None) -> str:
        if tag(element) == "sym":
            return in_font(chr(int(attribute(element, "char") or "20", 16)), attribute(element, "font"))
        font = "" if properties is None else attribute(self.setting(properties, "rFonts"), "ascii")
        return in_font(element.text or "", font)

    def look(self, properties: Element | None, text: str) -> Look:
        if properties is None and not self.marking_style:
            return ""
        if is_on(self.setting(properties, "vanish")):
            return "hidden"
        if shift := SHIFTS.get(attribute(self.setting(properties, "vertAlign"))):
            return shift
        if is_on(self.setting(properties, "strike")) or is_on(self.setting(properties, "dstrike")):
            return "struck"
        position = value(properties, "position")
        if len(text) <= 3 and position.lstrip("-").isdigit() and abs(int(position)) >= LEAST_SHIFT:
            return "lowered" if position.startswith("-") else "raised"
        return ""

    def inset(self, element: Element, description: str = "") -> str:
        """Anything in a run but its letters."""
        match name := tag(element):
            case "footnoteReference" | "endnoteReference" | "commentReference":
                return self.styles.note_mark(name, element)
            case "ruby":
                return f"{join_runs(self.runs(find(element, 'rubyBase')))}({join_runs(self.runs(find(element, 'rt')))})"
            case "inline" | "anchor":
                description = description_of(find(element, "docPr"))
                drawn = self.inside(element, description) or self.drawings.left_out("a shape", description)
                return drawn + self.scanned(element)
            case "graphicData" if not attribute(element, "uri").endswith(("picture", "Shape", "Group", "Canvas")):
                return f"\n{self.drawings.graphic(element, description)}\n"
            case "wgp" | "wpc" | "group":
                return f"{self.inside(element)}{self.drawings.left_out('how these shapes are drawn', description)}"
            case "pic":
                link = self.part.link(blip := find(element, "blipFill/blip"), "embed") or self.part.link(blip, "link")
                return self.drawings.picture(link, description or description_of(find(element, "nvPicPr/cNvPr")))
            case "txbxContent":
                text = "".join(map(self.block, children(element))).strip()
                return f"\n{text}\n" if text else ""
            case "object" if controls := every(element, "control"):
                return self.drawings.left_out("a form control", attribute(controls[0], "name"))
            case "object" if objects := every(element, "OLEObject") + every(element, "objectEmbed"):
                return self.drawings.embedded(objects[0], attribute(find(element, "shape"), "alt"))
            case "pict" | "object":
                is_line = attribute(find(element, "rect"), "hr")
                return self.inside(element) or ("" if is_line else self.drawings.left_out("a shape"))
            case "imagedata":
                return self.drawings.picture(self.part.link(element), attribute(element.getparent(), "alt"))
            case "textpath":
                return attribute(element, "string")
            case "contentPart":
                return self.drawings.left_out("handwriting")
            case _:
                return SIGNS.get(name) or self.inside(element, description)

    def inside(self, parent: Element, description: str = "") -> str:
        return "".join(self.inset(child, description) for child in children(parent))

    def scanned(self, drawing: Element) -> str:
        """A scan that was pasted in as a page."""
        extent = find(drawing, "extent")
        area = int(attribute(extent, "cx") or 0) * int(attribute(extent, "cy") or 0)
        return self.drawings.scanned(drawing) if area >= PAGE_SIZED else ""


def within(parent: Element, name: str) -> Iterator[Element]:
    """Through wrappers such as content controls, but not into nested tables."""
    for element in children(parent):
        yield from [element] if tag(element) == name else within(element, name)


def continues(cell: Element, merge: str) -> bool:
    mark = find(cell, f"tcPr/{merge}")
    return mark is not None and attribute(mark) != "restart"
