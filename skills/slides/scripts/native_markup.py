"""The markup that the parts of an editable chart share, and the shapes that are drawn inside it."""

from typing import Any
from xml.sax.saxutils import escape

from chart_plan import Plan, Text
from drawingml import EMU, NAMESPACES, transform
from geometry import Box
from palette import Colour, Palette
from pptx.opc.package import Part

DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/chartDrawing"
DRAWING_TYPE = "application/vnd.openxmlformats-officedocument.drawingml.chartshapes+xml"
DRAWING_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/chartUserShapes"
NO_LINE = "<a:ln><a:noFill/></a:ln>"
ALIGNS = {"left": "l", "center": "ctr", "right": "r"}


def tags(**values: object) -> str:
    quoted = {name: escape(str(value), {'"': "&quot;"}) for name, value in values.items() if value is not None}
    return "".join(f'<c:{name} val="{value}"/>' for name, value in quoted.items())


def number_format(code: str) -> str:
    return f'<c:numFmt formatCode="{escape(code, {'"': "&quot;"})}" sourceLinked="0"/>'


def stroke(colour: Colour, width: float, dashed: bool = False) -> str:
    return f'<a:ln w="{round(width * EMU)}">{colour.fill()}{'<a:prstDash val="dash"/>' * dashed}<a:round/></a:ln>'


def letters(tag: str, size: float, bold: bool, colour: Colour) -> str:
    fonts = '<a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/>'
    return f'<a:{tag} sz="{size * 100:.0f}" b="{int(bold)}">{colour.fill()}{fonts}</a:{tag}>'


def text_look(size: float, colour: Colour, bold: bool = False, body: str = "") -> str:
    defaults = letters("defRPr", size, bold, colour)
    return f"<c:txPr><a:bodyPr {body}/><a:lstStyle/><a:p><a:pPr>{defaults}</a:pPr><a:endParaRPr/></a:p></c:txPr>"


def paragraphs(text: Text, palette: Palette) -> str:
    look = letters("rPr", text.font.size, text.font.bold, palette[text.colour])
    start = f'<a:p><a:pPr algn="{ALIGNS[text.align]}"/><a:r>{look}<a:t>'
    return "".join(f"{start}{escape(line)}</a:t></a:r></a:p>" for line in text.lines)


def layout(box: Box, whole: Box, inner: bool = False, sized: bool = True) -> str:
    shares = {"x": box.left / whole.width, "y": box.top / whole.height}
    shares |= {"w": box.width / whole.width, "h": box.height / whole.height} if sized else {}
    modes = tags(layoutTarget="inner" if inner else None, xMode="edge", yMode="edge")
    place = tags(**{name: f"{max(share, 0):.5f}" for name, share in shares.items()})
    return f"<c:layout><c:manualLayout>{modes}{place}</c:manualLayout></c:layout>"


def add_drawing(part: Any, plan: Plan, palette: Palette, texts: list[Text]) -> str:
    """Bands, lines and annotations go inside the chart, so that they move and grow with it. Gives their relation."""
    shapes = [(area, "rect", palette["soft"].fill(0.12) + NO_LINE, "") for area in plan.areas]
    shapes += [(cut, "rect", palette["paper"].fill() + NO_LINE, "") for cut in plan.cuts()]
    for rule in plan.rules:
        look = stroke(palette["ink" if rule.dashed else "soft"], 1.25 if rule.dashed else 0.75, rule.dashed)
        shapes.append((Box.between(rule.start, rule.end), "line", look, ""))
    for text in texts:
        body = '<a:bodyPr wrap="square" lIns="0" tIns="0" rIns="0" bIns="0" anchor="ctr"/><a:lstStyle/>'
        # Some slack, on the side that the text does not keep to.
        slack = {"left": (0, 0, -8), "right": (-8, 0, 0), "center": (-4, 0, -4)}[text.align]
        shapes.append(
            (
                text.box.inset(*slack),
                "rect",
                "<a:noFill/>" + NO_LINE,
                f"<cdr:txBody>{body}{paragraphs(text, palette)}</cdr:txBody>",
            )
        )

    def corner(tag: str, x: float, y: float) -> str:
        across, down = (min(max(share, 0), 1) for share in (x / plan.whole.width, y / plan.whole.height))
        return f"<cdr:{tag}><cdr:x>{across:.5f}</cdr:x><cdr:y>{down:.5f}</cdr:y></cdr:{tag}>"

    anchors = "".join(
        f"<cdr:relSizeAnchor>{corner('from', box.left, box.top)}{corner('to', box.right, box.bottom)}"
        f'<cdr:sp macro="" textlink="">'
        f'<cdr:nvSpPr><cdr:cNvPr id="{number}" name="Note {number}"/><cdr:cNvSpPr/></cdr:nvSpPr>'
        f'<cdr:spPr>{transform(box)}<a:prstGeom prst="{outline}"><a:avLst/></a:prstGeom>{look}</cdr:spPr>'
        f"{body}</cdr:sp></cdr:relSizeAnchor>"
        for number, (box, outline, look, body) in enumerate(shapes, 2)
    )
    markup = f'<c:userShapes {NAMESPACES} xmlns:cdr="{DRAWING}">{anchors}</c:userShapes>'
    name = part.package.next_partname("/ppt/drawings/drawing%d.xml")
    return str(part.relate_to(Part(name, DRAWING_TYPE, part.package, markup.encode()), DRAWING_RELATION))
