"""A report's styles. A template's own come first, and these are added only where it has none."""

from brand import Brand
from docx.document import Document
from docx.oxml.ns import qn
from wordml import VALUE, Element, element, parsed

FLUSH = '<w:ind w:left="0" w:firstLine="0" w:firstLineChars="0"/>'
METRIC_SIZE = 20
KEEP = "<w:keepNext/><w:keepLines/>"
CUSTOM = ("Table Text", "Figure", "Figure Remark", "Metric", "Metric Label", "Code", "Formula")


class Styles:
    def __init__(self, document: Document, brand: Brand, chinese: bool) -> None:
        self.root: Element = document.styles.element
        self.ours = describe_styles(brand, chinese)
        # What a template calls a style for the same purpose.
        self.aliases: dict[str, str] = {}

    def find(self, name: str) -> Element | None:
        """By name, since each language of Word gives its styles other ids."""
        named = (each for each in self.root.iter(qn("w:name")) if each.get(VALUE).lower() == name.lower())
        return next((each.getparent() for each in named), None)

    def id_of(self, name: str) -> str:
        if name not in self.aliases:
            style = self.find(name)
            self.aliases[name] = (self.add(name) if style is None else style).get(qn("w:styleId"))
        return self.aliases[name]

    def add(self, name: str) -> Element:
        kind, properties = self.ours[name]
        style = parsed("style", f'<w:name w:val="{name}"/><w:qFormat/>{properties}')
        taken = self.root.xpath("w:style/@w:styleId")
        own_id = name.title().replace(" ", "")
        style.set(qn("w:type"), kind)
        style.set(qn("w:styleId"), f"Report{own_id}" if own_id in taken else own_id)
        if name in CUSTOM or kind == "table":
            style.set(qn("w:customStyle"), "1")
        if name == "Normal":
            style.set(qn("w:default"), "1")
        elif kind == "paragraph":
            if name.startswith("heading"):
                style.insert(1, element("next", val=self.id_of("Body Text")))
            style.insert(1, element("basedOn", val=self.id_of("Normal")))
        self.root.append(style)
        return style


def fonts(latin: str, chinese: str) -> str:
    latin, chinese = (name.translate(str.maketrans("", "", '<>&"')) for name in (latin, chinese))
    return f'<w:rFonts w:ascii="{latin}" w:hAnsi="{latin}" w:eastAsia="{chinese}" w:cs="{latin}"/>'


def letters(size: float, colour: str, bold: bool = False, font: str = "") -> str:
    weight = "<w:b/><w:bCs/>" if bold else ""
    sizes = f'<w:sz w:val="{round(size * 2)}"/><w:szCs w:val="{round(size * 2)}"/>'
    return f'<w:rPr>{font}{weight}<w:color w:val="{colour}"/>{sizes}</w:rPr>'


def spacing(before: float, after: float, lines: float = 1) -> str:
    line = f'w:line="{round(lines * 240)}" w:lineRule="auto"'
    return f'<w:spacing w:before="{round(before * 20)}" w:after="{round(after * 20)}" {line}/>'


def level_lines(size: float) -> str:
    """Chinese fonts have taller lines, which would set a cell of digits higher than its neighbour."""
    return f'<w:spacing w:before="0" w:after="0" w:line="{round(size * 1.46 * 20)}" w:lineRule="atLeast"/>'


def border(side: str, points: float, colour: str, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{round(points * 8)}" w:space="{space}" w:color="{colour}"/>'


def shading(colour: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{colour}"/>'


def margins(vertical: int, horizontal: int) -> str:
    sides = {"top": vertical, "left": horizontal, "bottom": vertical, "right": horizontal}
    given = "".join(f'<w:{side} w:w="{points * 20}" w:type="dxa"/>' for side, points in sides.items())
    return f"<w:tblCellMar>{given}</w:tblCellMar>"


def describe_styles(brand: Brand, chinese: bool) -> dict[str, tuple[str, str]]:
    """The kind and the properties of each."""
    accent, ink, soft = brand.accent_text, brand.ink, brand.soft
    display, code = (
        fonts(brand.heading_font, brand.chinese_heading_font),
        fonts(brand.code_font, brand.chinese_body_font),
    )
    # Chinese fonts bring more space between lines of their own.
    leading, size = (1.2, 10.5) if chinese else (1.15, 11)
    in_cell, in_card = (level_lines(points) if chinese else spacing(0, 0) for points in (9.5, METRIC_SIZE))
    centred = f'{FLUSH}<w:jc w:val="center"/>'
    left = f'{FLUSH}<w:jc w:val="left"/>'
    hanging = '<w:ind w:left="480" w:hanging="480" w:firstLineChars="0"/><w:jc w:val="left"/>'
    quote_bar = f"<w:pBdr>{border('left', 2.25, brand.highlight, 10)}</w:pBdr>"
    padding = "".join(border(side, 0.5, brand.wash, 5) for side in ("top", "left", "bottom", "right"))
    code_frame = f"<w:pBdr>{padding}</w:pBdr>{shading(brand.wash)}"
    inset = '<w:ind w:left="110" w:right="110" w:firstLine="0" w:firstLineChars="0"/><w:jc w:val="left"/>'
    paragraphs = {
        "Normal": (
            f"<w:widowControl/>{spacing(0, 0)}",
            letters(size, ink, font=fonts(brand.body_font, brand.chinese_body_font)),
        ),
        "Body Text": (spacing(0, 8, leading), ""),
        "List Paragraph": (spacing(0, 4, leading), ""),
        "Title": (KEEP + spacing(0, 8) + left, letters(26, accent, True, display)),
        "Subtitle": (spacing(0, 20) + left, letters(13, soft)),
        "TOC Heading": (KEEP + spacing(24, 6) + left, letters(13, ink, True, display)),
        "toc 1": (f"{spacing(5, 2)}{FLUSH}", ""),
        "toc 2": (f'{spacing(0, 2)}<w:ind w:left="280"/>', letters(10, soft)),
        "caption": (KEEP + spacing(10, 5) + left, letters(10, ink, True)),
        "Quote": (f'{quote_bar}{spacing(6, 10, leading)}<w:ind w:left="260"/>', letters(size + 0.5, accent)),
        "Bibliography": ("<w:keepLines/>" + spacing(0, 4) + hanging, letters(9.5, ink)),
        "footnote text": (spacing(0, 2) + left, letters(8.5, soft)),
        "header": ("", letters(8.5, soft)),
        "footer": (f"<w:pBdr>{border('top', 0.5, brand.rule, 6)}</w:pBdr>", letters(8.5, soft)),
        "Table Text": (in_cell + left, '<w:rPr><w:sz w:val="19"/><w:szCs w:val="19"/></w:rPr>'),
        "Figure": (spacing(2, 12) + centred, ""),
        "Figure Remark": (spacing(4, 12) + left, letters(8.5, soft)),
        "Formula": (spacing(4, 10) + centred, ""),
        "Metric": (KEEP + in_card + left, letters(METRIC_SIZE, accent, True, display)),
        "Metric Label": (spacing(0, 0) + left, letters(9, soft)),
        "Code": (code_frame + spacing(10, 12) + inset, letters(9, ink, font=code)),
    }
    headings = [(16, accent, 22, 6), (12.5, ink, 14, 4), (11, accent, 10, 3), (11, soft, 8, 2), (10, soft, 8, 2)]
    for level, (points, colour, before, after) in enumerate(headings):
        layout = f'{KEEP}{spacing(before, after)}{left}<w:outlineLvl w:val="{level}"/>'
        paragraphs[f"heading {level + 1}"] = layout, letters(points, colour, True, display)
    characters = {
        "Hyperlink": f'<w:color w:val="{accent}"/><w:u w:val="single"/>',
        "footnote reference": '<w:vertAlign w:val="superscript"/>',
        "Caption Number": f'<w:color w:val="{accent}"/>',
        "Code Text": code,
    }
    rules = border("bottom", 0.75, soft) + border("insideH", 0.5, brand.rule)
    head = f"<w:tcBorders>{border('bottom', 1, accent)}</w:tcBorders>{shading(brand.wash)}"
    cards = border("top", 1.5, accent) + border("insideV", 6, "FFFFFF")
    tables = {
        "Report Table": f"<w:tblPr><w:tblBorders>{rules}</w:tblBorders>{margins(3, 6)}</w:tblPr>"
        f'<w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr><w:tcPr>{head}</w:tcPr></w:tblStylePr>',
        "Metrics": f"<w:tblPr><w:tblBorders>{cards}</w:tblBorders>{margins(7, 10)}</w:tblPr>"
        f"<w:tcPr>{shading(brand.wash)}</w:tcPr>",
    }
    return {
        **{name: ("paragraph", f"<w:pPr>{layout}</w:pPr>{look}") for name, (layout, look) in paragraphs.items()},
        **{name: ("character", f"<w:rPr>{look}</w:rPr>") for name, look in characters.items()},
        **{name: ("table", look) for name, look in tables.items()},
    }
