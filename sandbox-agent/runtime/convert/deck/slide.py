"""A slide's shapes, in the order in which people read them."""

from drawings import Drawings, description_of, words_of
from ooxml import Element, PackagePart, attribute, children, every, find, tag
from reading import Request, count

from deck.paragraphs import body_text, table_text

SHAPES = ("sp", "grpSp", "pic", "graphicFrame", "cxnSp", "contentPart")
TITLES = ("title", "ctrTitle")
ARROWS = {(False, False): "—", (False, True): "→", (True, False): "←", (True, True): "↔"}
#: In EMU: 6 by 5 inches.
SLIDE_SIZED = 30 * 914400**2
#: In EMU: a tenth of an inch. Boxes that were lined up by eye stand in one row.
LEVEL = 91440


class Slide:
    def __init__(self, request: Request, part: PackagePart, number: int, templates: dict[str, PackagePart]) -> None:
        """`templates` has the layouts and masters that earlier slides used."""
        self.part = part
        self.drawings = Drawings(request, part, number)
        self.textless = 0
        self.names = {attribute(properties(shape), "id"): shape for shape in every(part.root, "sp")}
        self.templates: list[PackagePart] = []
        self.new_templates: list[PackagePart] = []
        for kind in ("slideLayout", "slideMaster"):
            for template in (self.templates or [part])[-1].related(kind):
                if template.name not in templates:
                    self.new_templates.append(template)
                self.templates.append(templates.setdefault(template.name, template))

    def text(self) -> str:
        root = self.part.root
        text = "(a hidden slide)\n" if root.get("show") in ("0", "false") else ""
        text += self.shapes(find(root, "cSld/spTree"))
        for blip in every(find(root, "cSld/bg"), "blip"):
            text += self.drawings.picture(self.part.link(blip, "embed"), "the background") + "\n"
        if self.textless:
            text += self.drawings.left_out(f"{count(self.textless, 'shape')} without text") + "\n"
        for control in every(find(root, "cSld/controls"), "control")[:1]:
            text += self.drawings.left_out("form controls", attribute(control, "name")) + "\n"
        return text + self.asides()

    def asides(self) -> str:
        asides = []
        for template in self.new_templates:
            fixed = (shape for shape in every(template.root, "sp") if is_typed(shape))
            asides += [("From the layout", body_text(find(shape, "txBody"), template)) for shape in fixed]
        for notes in self.part.related("notesSlide"):
            for shape in every(notes.root, "sp"):
                if attribute(placeholder(shape), "type") == "body" or is_typed(shape):
                    asides.append(("Notes", body_text(find(shape, "txBody"), notes)))
        for comments in self.part.related("comments"):
            asides += [("Comment", entry.findtext("{*}text") or words_of(entry)) for entry in comments.root]
        return "".join(f"{title}: {text.strip()}\n" for title, text in asides if text.strip())

    def shapes(self, group: Element | None) -> str:
        placed = [(self.position(shape), shape) for shape in children(group) if tag(shape) in SHAPES]
        rows: dict[int, int] = {}
        row = None
        for top in sorted(position[2] for position, _ in placed):
            rows[top] = row = top if row is None or top - row > LEVEL else row
        placed.sort(key=lambda one: (*one[0][:2], rows[one[0][2]], one[0][3], one[0][2]))
        return "".join(self.shape(shape) for _, shape in placed)

    def models(self, shape: Element) -> list[Element]:
        """The placeholders of the layout and the master that a shape takes after."""
        models = []
        mark = placeholder(shape)
        for template, key in zip(self.templates, ("idx", "type"), strict=False):
            if mark is None:
                break
            wanted = attribute(mark, key) or ("body" if key == "type" else "")
            marks = (one for one in every(template.root, "ph") if attribute(one, key) == wanted)
            if (mark := next(marks, None)) is not None:
                models.append(mark.getparent().getparent().getparent())
        return models

    def position(self, shape: Element) -> tuple[bool, bool, int, int]:
        paths = ("spPr/xfrm/off", "grpSpPr/xfrm/off", "xfrm/off")
        corners = (find(source, path) for source in (shape, *self.models(shape)) for path in paths)
        corner = next((corner for corner in corners if corner is not None), None)
        top, left = (int(attribute(corner, axis) or 0) for axis in "yx")
        return attribute(placeholder(shape), "type") not in TITLES, tag(shape) == "cxnSp", top, left

    def shape(self, shape: Element) -> str:
        description = description_of(properties(shape))
        text = self.content(shape, description)
        if text and attribute(properties(shape), "hidden") in ("1", "true"):
            return f"[hidden: {text.strip()}]\n"
        return text if text.endswith("\n") or not text else f"{text}\n"

    def content(self, shape: Element, description: str) -> str:
        described = f"[Described as: {description}]\n" if description else ""
        match tag(shape):
            case "grpSp":
                return described + self.shapes(shape)
            case "pic":
                return self.picture(shape, description)
            case "graphicFrame":
                data = find(shape, "graphic/graphicData")
                grid = find(data, "tbl")
                return (
                    self.drawings.graphic(data, description)
                    if grid is None
                    else described + table_text(grid, self.part)
                )
            case "contentPart":
                return self.drawings.left_out("handwriting")
            case "cxnSp" if joined := self.connection(shape):
                return joined
        styles = [find(model, "txBody/lstStyle") for model in self.models(shape)]
        if text := body_text(find(shape, "txBody"), self.part, styles):
            return text + described
        if (blip := find(shape, "spPr/blipFill/blip")) is not None:
            return self.drawings.picture(self.part.link(blip, "embed"), description)
        if description:
            return self.drawings.left_out("a shape", description)
        self.textless += placeholder(shape) is None and not attribute(find(shape, "nvSpPr/cNvSpPr"), "txBox")
        return ""

    def picture(self, shape: Element, description: str) -> str:
        for kind, what in (("videoFile", "a video"), ("audioFile", "a recording")):
            if (clip := find(shape, f"nvPicPr/nvPr/{kind}")) is not None:
                return self.drawings.left_out(what, description, self.part.link(clip, "link"))
        blip, extent = find(shape, "blipFill/blip"), find(shape, "spPr/xfrm/ext")
        text = self.drawings.picture(self.part.link(blip, "embed") or self.part.link(blip, "link"), description)
        area = int(attribute(extent, "cx") or 0) * int(attribute(extent, "cy") or 0)
        return text + (self.drawings.scanned(shape) if area >= SLIDE_SIZED else "")

    def connection(self, line: Element) -> str:
        ends = (attribute(find(line, f"nvCxnSpPr/cNvCxnSpPr/{end}"), "id") for end in ("stCxn", "endCxn"))
        start, end = (words_of(self.names.get(name))[:80] for name in ends)
        head, tail = (
            attribute(find(line, f"spPr/ln/{end}"), "type") not in ("", "none") for end in ("headEnd", "tailEnd")
        )
        return f"Joined by a line: {start} {ARROWS[head, tail]} {end}" if start and end else ""


def is_typed(shape: Element) -> bool:
    """By the author, unlike a date or a page's number."""
    return placeholder(shape) is None and not every(shape, "fld")


def properties(shape: Element) -> Element | None:
    return find(next(iter(shape), None), "cNvPr")


def placeholder(shape: Element) -> Element | None:
    return find(next(iter(shape), None), "nvPr/ph")
