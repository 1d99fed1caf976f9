"""Has pandoc turn a manuscript into Word's XML, and moves that into the stationery, which pandoc never sees."""

from copy import deepcopy
from io import BytesIO
from pathlib import Path

import docx
from citations import put_in_place_of
from common import Problem
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE as RELATION
from docx.opc.oxml import serialize_part_xml
from docx.opc.part import Part, XmlPart
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from figures import picture_of
from lxml.html import HtmlElement
from lxml.html.builder import E
from manuscript import Manuscript, run_pandoc, serialize
from PIL import Image
from stationery import Stationery
from wordml import VALUE, Element, set_flush

# By the id that pandoc gives a style. The rest are ours, less the spaces in their names.
NAMES = {
    "FirstParagraph": "Body Text",
    "Compact": "Body Text",
    "BlockText": "Quote",
    "FootnoteBlockText": "footnote text",
    "SourceCode": "Code",
    "VerbatimChar": "Code Text",
    "Table": "Report Table",
}
STYLE_TAGS = [qn(f"w:{kind}Style") for kind in ("p", "r", "tbl")]
# Beyond the lists and bookmarks of any template.
OFFSET = 20_000
# In points.
CELL_PADDING, LIST_INDENT = 12, 18
# Of its natural size. Its letters are then 6 points high.
SMALLEST_DIAGRAM = 0.62


def typeset(manuscript: Manuscript, stationery: Stationery, folder: Path) -> tuple[list[Element], Element]:
    """Returns the blocks that it added, and the footnotes."""
    draft_path = folder / "draft.docx"
    run_pandoc(to_source(manuscript, stationery), "--to=docx", f"--output={draft_path}")
    draft, document = docx.Document(str(draft_path)), stationery.document
    blocks = [block for block in draft.element.body if block.tag != qn("w:sectPr")]
    names = {name.replace(" ", "").lower(): name for name in stationery.styles.ours}

    def adopt(part: Element, source: Part, target: Part) -> None:
        for style in part.iter(*STYLE_TAGS):
            name = NAMES.get(style.get(VALUE)) or names.get(style.get(VALUE).lower(), "Body Text")
            style.set(VALUE, stationery.styles.id_of(name))
        for link in part.iter(qn("w:hyperlink")):
            if key := link.get(qn("r:id")):
                link.set(qn("r:id"), target.relate_to(source.rels[key].target_ref, RELATION.HYPERLINK, True))
        for picture in part.iter(qn("a:blip")):
            image = document.part.package.get_or_add_image_part(
                BytesIO(source.related_parts[picture.get(qn("r:embed"))].blob)
            )
            picture.set(qn("r:embed"), target.relate_to(image, RELATION.IMAGE))
        for number in part.iter(qn("w:numId")):
            shift(number, VALUE)
        for mark in part.iter(qn("w:bookmarkStart"), qn("w:bookmarkEnd")):
            shift(mark, qn("w:id"))
        for drawing in part.iter(qn("wp:docPr")):
            shift(drawing, "id")
        set_flush(part)

    for block in blocks:
        adopt(block, draft.part, document.part)
        document.element.body.sectPr.addprevious(block)
    add_lists(draft, document)
    source = draft.part.part_related_by(RELATION.FOOTNOTES)
    target = take_part(document, source, RELATION.FOOTNOTES)
    for note in target.element.findall(qn("w:footnote")):
        if not note.get(qn("w:type")):
            target.element.remove(note)
    for note in parse_xml(source.blob).findall(qn("w:footnote")):
        if not note.get(qn("w:type")):
            adopt(note, source, target)
            target.element.append(note)
    return blocks, target.element


def shift(holder: Element, attribute: str) -> None:
    holder.set(attribute, str(int(holder.get(attribute)) + OFFSET))


def take_part(document: Document, model: Part, relation_type: str) -> XmlPart:
    """The document's own part of that kind, open for changes, or else a copy of the model."""
    key = next((key for key, each in document.part.rels.items() if each.reltype == relation_type), None)
    source = document.part.rels.pop(key).target_part if key else model
    part = XmlPart(source.partname, source.content_type, parse_xml(source.blob), document.part.package)
    if key:
        part.rels.update(source.rels)
    document.part.relate_to(part, relation_type)
    return part


def add_lists(draft: Document, document: Document) -> None:
    ours = deepcopy(draft.part.numbering_part.element)
    empty = deepcopy(ours)
    empty.clear()
    model = draft.part.numbering_part
    blank = Part(model.partname, model.content_type, serialize_part_xml(empty))
    numbering = take_part(document, blank, RELATION.NUMBERING).element
    for indent in ours.iter(qn("w:ind")):
        indent.set(qn("w:left"), str(int(indent.get(qn("w:left"))) // 2))
        indent.set(qn("w:firstLineChars"), "0")
    for sign in ours.xpath(".//w:lvlText[@w:val='o']"):
        sign.set(VALUE, "–")
    # Word wants each kind of element together, in this order.
    for before, tag, attribute in (
        (("numPicBullet",), "abstractNum", "abstractNumId"),
        (("abstractNum",), "num", "numId"),
    ):
        for each in ours.findall(qn(f"w:{tag}")):
            shift(each, qn(f"w:{attribute}"))
            for reference in each.findall(qn("w:abstractNumId")):
                shift(reference, VALUE)
            earlier = list(numbering.iterchildren(*(qn(f"w:{name}") for name in (*before, tag))))
            numbering.insert(numbering.index(earlier[-1]) + 1 if earlier else 0, each)


def styled(name: str, *children: HtmlElement | str) -> HtmlElement:
    return E.div({"data-custom-style": name}, *children)


def give_style(block: HtmlElement, name: str) -> None:
    holder = styled(name)
    put_in_place_of(block, holder)
    block.tail = None
    holder.append(block)


def fit_picture(image: HtmlElement, stationery: Stationery) -> None:
    own_width, own_height = Image.open(picture_of(image.get("src"))).size
    natural, room = int(image.get("width")) * 0.75, stationery.width
    for cell in image.xpath("ancestor::td | ancestor::th"):
        letters = [int(width) for width in cell.xpath("ancestor::table[1]/colgroup/col/@width")]
        room = room * letters[cell.getparent().index(cell)] / sum(letters) - CELL_PADDING
    room -= LIST_INDENT * len(image.xpath("ancestor::li"))
    points = max(1, min(natural, room, stationery.height * 0.7 * own_width / own_height))
    if image.getparent().get("class") == "diagram" and points < natural * SMALLEST_DIAGRAM:
        direction = "TD" if own_width > own_height else "LR"
        raise Problem(
            f"The diagram on line {image.getparent().get('data-line')} is too large to be read on a page. "
            f"Shorten its labels, split it, or turn a flowchart with `flowchart {direction}`."
        )
    image.attrib.update({"width": f"{points:.1f}pt", "height": f"{points * own_height / own_width:.1f}pt"})


def to_source(manuscript: Manuscript, stationery: Stationery) -> str:
    body = deepcopy(manuscript.body)
    for heading in body.xpath(".//h2 | .//h3 | .//h4 | .//h5 | .//h6"):
        heading.tag = f"h{int(heading.tag[1]) - 1}"
    # Headings already part the sections, and pandoc's rule is a heavy drawing.
    for rule in body.findall(".//hr"):
        rule.drop_tree()
    for image in body.iter("img"):
        fit_picture(image, stationery)
    for table in body.iter("table"):
        letters = [int(column.attrib.pop("width")) for column in table.iter("col")]
        for column, count in zip(table.iter("col"), letters, strict=True):
            column.set("style", f"width:{count / sum(letters):.2%}")
    for metrics in body.findall(".//dl"):
        cells = (
            E.td(styled("Metric", E.p(figure.text or "")), styled("Metric Label", E.p(label.text or "", *label)))
            for label, figure in metrics
        )
        columns = E.colgroup(*(E.col(style=f"width:{1 / len(metrics):.2%}") for _ in metrics))
        put_in_place_of(metrics, E.table({"data-custom-style": "Metrics"}, columns, E.tr(*cells)))
    for figure in body.findall(".//figure"):
        figure.tag = "p"
        give_style(figure, "Figure")
    for kind, name in (("caption", "caption"), ("remark", "Figure Remark"), ("sources", "Bibliography")):
        for block in body.find_class(kind):
            give_style(block, name)
    for number in body.find_class("number"):
        number.set("data-custom-style", "Caption Number")
    for citation in body.find_class("citation") if manuscript.chinese else ():
        if not citation.xpath("ancestor::*[@role='doc-endnotes' or @class='remark']"):
            citation.tag = "sup"
    for contents in body.findall("nav"):
        put_in_place_of(contents, styled("TOC Heading", E.p("目录" if manuscript.chinese else "Contents")))
    for name, line in (("Subtitle", manuscript.subtitle), ("Title", manuscript.title)):
        if line is not None and not stationery.has_cover:
            body.insert(0, styled(name, E.p(line.text or "", *deepcopy(list(line)))))
        elif line is not None and line.xpath(".//a[@role='doc-noteref'] | .//script"):
            raise Problem(f"The template's cover cannot hold the {name.lower()}'s footnote or formula. Move it down.")
    return "".join(map(serialize, body))
