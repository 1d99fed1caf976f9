"""The document that a report is written into: a company's template less its sample text, or a theme's blank pages."""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import docx
from brand import Brand, open_template
from common import width_of
from docx.document import Document
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.text.paragraph import Paragraph
from figures import picture_of, read_picture
from PIL import Image
from word_styles import Styles
from wordml import VALUE, Element, element, field, set_flush, text_of, text_run

A4, LETTER = (595.3, 841.9), (612, 792)
MARGIN = 68
PAGE_ENDS = "*//w:br[@w:type='page'] | *//w:sectPr"


@dataclass
class Stationery:
    document: Document
    brand: Brand
    styles: Styles
    # The template's own cover already shows the title.
    has_cover: bool = False

    @cached_property
    def width(self) -> float:
        """Of the text on a page, in points."""
        page = self.document.sections[-1]
        columns = int(next(iter(page._sectPr.xpath("w:cols/@w:num")), 1))
        whole = ((page.page_width or 0) - (page.left_margin or 0) - (page.right_margin or 0)) / Pt(1)
        return (whole - 36 * (columns - 1)) / columns

    @cached_property
    def height(self) -> float:
        page = self.document.sections[-1]
        return ((page.page_height or 0) - (page.top_margin or 0) - (page.bottom_margin or 0)) / Pt(1)

    @cached_property
    def bullet_lists(self) -> set[int]:
        """Their ids. Ask once the report's own lists are in."""
        lists = self.document.part.numbering_part.element
        sign = "w:lvl[1][w:numFmt/@w:val='bullet' and normalize-space(w:lvlText/@w:val)]"
        kinds = set(map(int, lists.xpath(f"w:abstractNum[{sign}]/@w:abstractNumId")))
        return {each.numId for each in lists.num_lst if each.abstractNumId.val in kinds}


def open_stationery(brand: Brand, title: str, subtitle: str, chinese: bool, letter: bool) -> Stationery:
    document = docx.Document(open_template(brand.template)) if brand.template else blank_document()
    stationery = Stationery(document, brand, Styles(document, brand, chinese))
    if brand.template:
        adopt_styles(stationery)
        stationery.has_cover = clear_all_but_cover(stationery, title, subtitle)
    section = document.sections[-1]
    if not brand.template or not section.page_width or section.left_margin is None:
        section.page_width, section.page_height = map(Pt, LETTER if letter else A4)
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(MARGIN)
        section.header_distance = section.footer_distance = Pt(32)
    if not document.element.xpath("//w:headerReference | //w:footerReference"):
        add_header_and_footer(stationery, title)
    properties = document.core_properties
    properties.title, properties.language = title[:255], "zh-CN" if chinese else ""
    properties.author = properties.last_modified_by = properties.comments = ""
    return stationery


def blank_document() -> Document:
    document = docx.Document()
    for owner in (document.part, document.part.package):
        for key, relation in list(owner.rels.items()):
            if relation.reltype.endswith(("/thumbnail", "/stylesWithEffects", "/customXml", "/numbering")):
                del owner.rels[key]
    for style in document.styles.element.xpath("w:style[not(@w:default='1') or @w:type='paragraph']"):
        style.getparent().remove(style)
    for zoom in document.settings.element.xpath("w:zoom"):
        zoom.getparent().remove(zoom)
    # Or Word opens it in compatibility mode.
    for mode in document.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(VALUE, "15")
    return document


def adopt_styles(stationery: Stationery) -> None:
    """The sample text shows which styles the company uses for prose and for tables."""
    body, styles = stationery.document.element.body, stationery.styles
    named = [styles.find(name) for name in ("Title", "Subtitle", "Quote", "caption", "heading 1", "heading 2")]
    others = {style.get(qn("w:styleId")) for style in named if style is not None}
    prose = Counter(
        each.style or styles.id_of("Normal")
        for each in body.xpath("w:p[not(w:pPr/w:numPr)]")
        if width_of(text_of(each)) > 80 and each.style not in others
    )
    for style, _ in prose.most_common(1):
        # Normal text with no space after it relies on empty lines, which a report has none of.
        spaced = "(w:docDefaults | w:style[@w:default='1'])//w:spacing[@w:after > 0 or @w:line > 300]"
        if style != styles.id_of("Normal") or styles.root.xpath(spaced):
            styles.aliases["Body Text"] = style
    tables = body.xpath(".//w:tbl[count(w:tr) > 1]/w:tblPr/w:tblStyle/@w:val")
    tables += stationery.document.settings.element.xpath("w:defaultTableStyle/@w:val")
    if tables:
        styles.aliases["Report Table"] = Counter(tables).most_common(1)[0][0]


def clear_all_but_cover(stationery: Stationery, title: str, subtitle: str) -> bool:
    """A cover is a first page that ends with a break and has a place for the title."""
    body = stationery.document.element.body
    blocks = [block for block in body if block.tag != qn("w:sectPr")]
    holders = {holder for each in body.xpath(PAGE_ENDS) for holder in each.iterancestors()}
    cover = next((blocks[: index + 1] for index, block in enumerate(blocks) if block in holders), [])
    if places_for(stationery, cover, "heading 1") or not places_for(stationery, cover, "Title"):
        cover = []
    for name, text in (("Title", title), ("Subtitle", subtitle)):
        for place in places_for(stationery, cover, name):
            fill(place, text)
    section = first_section_after(cover, body)
    body.replace(body.sectPr, section)
    for block in blocks[len(cover) :]:
        body.remove(block)
    for key, relation in list(stationery.document.part.rels.items()):
        is_content = relation.reltype.endswith(("/image", "/hyperlink", "/chart", "/header", "/footer"))
        uses = ".//w:commentReference" if "/comments" in relation.reltype else f".//@*[. = '{key}']"
        if (is_content or "/comments" in relation.reltype) and not body.xpath(uses):
            del stationery.document.part.rels[key]
    return bool(cover)


def places_for(stationery: Stationery, blocks: list[Element], name: str) -> list[Element]:
    """The paragraphs in that style, and the content controls of that name, as in Word's own cover pages."""
    style = stationery.styles.find(name)
    style_id = "" if style is None else style.get(qn("w:styleId"))
    places = []
    for block in blocks:
        places += [each for each in block.iter(qn("w:p")) if each.style == style_id and text_of(each).strip()]
        for alias in block.iter(qn("w:alias")):
            if alias.get(VALUE).lower() in (name.lower(), {"Title": "标题", "Subtitle": "副标题"}.get(name)):
                places.append(alias.getparent().getparent())
    return places


def fill(place: Element, text: str) -> None:
    """Keeps the look of its first letters."""
    for index, each in enumerate(place.iter(qn("w:t"))):
        each.text = "" if index else text
    for leftover in list(place.iter(qn("w:showingPlcHdr"), qn("w:dataBinding"))):
        leftover.getparent().remove(leftover)


def first_section_after(cover: list[Element], body: Element) -> Element:
    """Later ones are for an appendix or a back cover. It names the headers that it used to inherit."""
    skipped = sum(len(list(block.iter(qn("w:sectPr")))) for block in cover)
    body.get_or_add_sectPr()
    *earlier, section = map(deepcopy, body.xpath("w:sectPr | .//w:pPr/w:sectPr")[: skipped + 1])
    for before in reversed(earlier):
        for reference in before.xpath("w:headerReference | w:footerReference"):
            if all(own.get(qn("w:type")) != reference.get(qn("w:type")) for own in section.findall(reference.tag)):
                section.insert(0, reference)
    return section


def add_header_and_footer(stationery: Stationery, title: str) -> None:
    section, styles = stationery.document.sections[-1], stationery.styles
    section.different_first_page_header_footer = not stationery.has_cover
    if stationery.brand.logo:
        add_logo(section.header.paragraphs[0], stationery, 16)
        add_logo(section.first_page_header.paragraphs[0], stationery, 30)
    footer = section.footer.paragraphs[0]._p
    footer.style = styles.id_of("footer")
    stops = [element("tab", val="clear", pos=each) for each in tab_stops(styles, "footer")]
    footer.pPr.append(element("tabs", *stops, element("tab", val="right", pos=round(stationery.width * 20))))
    footer.extend([text_run(f"{title if width_of(title) < 90 else ''}\t"), *field("PAGE", "2")])
    # The first page has no number, so it needs no rule above one.
    section.first_page_footer.paragraphs[0]._p.style = styles.id_of("Normal")


def tab_stops(styles: Styles, name: str) -> list[str]:
    style = styles.find(name)
    return [] if style is None else list(style.xpath("w:pPr/w:tabs/w:tab[not(@w:val='right')]/@w:pos"))


def add_logo(paragraph: Paragraph, stationery: Stationery, height: float) -> None:
    # Drawn again, since python-docx knows only some kinds of JPEG.
    logo = picture_of(read_picture(Path(str(stationery.brand.logo)))["src"])
    width, own_height = Image.open(logo).size
    paragraph._p.style = stationery.styles.id_of("header")
    paragraph.paragraph_format.space_after = Pt(height * 0.7)
    paragraph.add_run().add_picture(logo, height=Pt(min(height, height * 6 * own_height / width)))
    set_flush(paragraph._p)
