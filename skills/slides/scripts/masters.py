"""Makes a template of a theme. The look lies in the master and its layouts, so slides that people add later match."""

from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import quoteattr

from drawingml import EMU, NAMESPACES, element, emu, move, remove, transform
from geometry import Box
from palette import Colour
from PIL import Image
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from themes import THEMES, WHITE, Brand, contrast, mix

PAGE = Box(0, 0, 960, 540)
TITLE, BODY = Box(56, 28, 848, 80), Box(56, 122, 848, 368)
FOOTER, DATE, NUMBER = Box(56, 504, 520, 20), Box(590, 504, 140, 20), Box(864, 504, 40, 20)
# Of python-pptx's own: title slide, title and content, section header, two content, title only and blank.
KEPT_LAYOUTS = (0, 1, 2, 3, 5, 6)
DARK, PALE, PAPER, INK = (Colour("", slot) for slot in ("tx2", "bg2", "bg1", "tx1"))
ACCENT, SECOND = Colour("", "accent1"), Colour("", "accent2")
Ornament = tuple[str, Box, str]


@dataclass(frozen=True)
class Design:
    bold: bool
    title: Colour
    page: list[Ornament]
    # The background, the colour of the text, and what is drawn.
    cover: tuple[Colour, Colour, list[Ornament]]
    section: tuple[Colour, Colour, list[Ornament]]


def quarters(size: float, *fills: str) -> list[Ornament]:
    """Quarter circles, one inside the other, around the lower right corner."""
    radii = (size * (1 - index / len(fills)) for index in range(len(fills)))
    return [("quarter", Box(960 - r, 540 - r, r, r), fill) for r, fill in zip(radii, fills, strict=True)]


DESIGNS = {
    "harbor": Design(
        True,
        DARK,
        [("rect", Box(0, 50, 10, 36), SECOND.fill())],
        (DARK, PAPER, quarters(400, PAPER.fill(0.06), PAPER.fill(0.08), PAPER.fill(0.1), SECOND.fill())),
        (DARK, PAPER, quarters(240, PAPER.fill(0.06), PAPER.fill(0.08), SECOND.fill())),
    ),
    "ledger": Design(
        False,
        DARK,
        [("rect", Box(56, 22, 848, 1), SECOND.fill())],
        (PALE, DARK, [("rect", Box(740, 0, 220, 540), DARK.fill()), ("rect", Box(728, 0, 3, 540), SECOND.fill())]),
        (DARK, PAPER, [("rect", Box(80, 96, 800, 1), SECOND.fill()), ("rect", Box(80, 444, 800, 1), SECOND.fill())]),
    ),
    "signal": Design(
        True,
        INK,
        [("rect", Box(56, 0, 72, 10), ACCENT.fill())],
        (PAPER, INK, [("rect", Box(760, 0, 200, 340), ACCENT.fill()), ("rect", Box(760, 340, 200, 200), INK.fill())]),
        (INK, PAPER, [("rect", Box(0, 0, 28, 540), ACCENT.fill())]),
    ),
}
QUARTER = (
    '<a:custGeom><a:pathLst><a:path w="1000" h="1000"><a:moveTo><a:pt x="0" y="1000"/></a:moveTo>'
    '<a:arcTo wR="1000" hR="1000" stAng="10800000" swAng="5400000"/><a:lnTo><a:pt x="1000" y="1000"/></a:lnTo>'
    "<a:close/></a:path></a:pathLst></a:custGeom>"
)


def from_theme(brand: Brand) -> Any:
    # A workspace's brand changes a theme's accents and fonts, but never its ink.
    design = DESIGNS[next(name for name, theme in THEMES.items() if theme.ink == brand.ink)]
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = emu(PAGE)[2:]
    deck.element.sldSz.attrib.pop("type", None)
    for layout in [layout for index, layout in enumerate(deck.slide_layouts) if index not in KEPT_LAYOUTS]:
        deck.slide_layouts.remove(layout)
    master = deck.slide_master
    master.part.part_related_by(RELATIONSHIP_TYPE.THEME)._blob = theme_xml(brand).encode()
    dress_master(master, design, brand)
    cover, _, section, two, *_ = deck.slide_layouts
    dress_front(cover, design.cover, design, 44)
    dress_front(section, design.section, design, 38)
    for shape, box in zip(list(two.placeholders)[1:3], BODY.columns(2, 28), strict=True):
        move(shape, box)
        shape.element.txBody.find("{*}lstStyle").clear()
    if brand.logo:
        add_logo(master, brand, Box(754, 502, 100, 24), right=True)
        if design.cover[0] == DARK:
            decorate(cover, [("rect", Box(0, 0, 960, 96), PAPER.fill())])
        add_logo(cover, brand, Box(80, 26, 220, 44), right=False)
    return deck


def theme_xml(brand: Brand) -> str:
    # A tint of a red accent would turn every card pink.
    pale = mix(mix(brand.accent, brand.ink, 0.2 if brand.accent[:2] < brand.accent[2:4] else 0.85), WHITE, 0.945)
    # And a deep shade of yellow or orange is brown.
    dark = brand.dark if contrast(brand.accent, WHITE) > 3 else brand.ink
    colours = {"dk1": brand.ink, "lt1": WHITE, "dk2": dark, "lt2": pale}
    colours |= {f"accent{number}": colour for number, colour in enumerate(brand.series[:6], 1)}
    colours |= {"hlink": brand.accent_text, "folHlink": brand.soft}
    scheme = "".join(f'<a:{slot}><a:srgbClr val="{colour}"/></a:{slot}>' for slot, colour in colours.items())
    fonts = "".join(
        f'<a:{group}><a:latin typeface={quoteattr(latin)}/><a:ea typeface={quoteattr(chinese)}/><a:cs typeface=""/>'
        f'<a:font script="Hans" typeface={quoteattr(chinese)}/></a:{group}>'
        for group, latin, chinese in (
            ("majorFont", brand.heading_font, brand.chinese_heading_font),
            ("minorFont", brand.body_font, brand.chinese_body_font),
        )
    )
    flat = Colour("", "phClr").fill()
    lines, effects = f'<a:ln w="{EMU}">{flat}</a:ln>', "<a:effectStyle><a:effectLst/></a:effectStyle>"
    return (
        f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?><a:theme {NAMESPACES} name="Deck"><a:themeElements>'
        f'<a:clrScheme name="Deck">{scheme}</a:clrScheme><a:fontScheme name="Deck">{fonts}</a:fontScheme>'
        f'<a:fmtScheme name="Flat"><a:fillStyleLst>{flat * 3}</a:fillStyleLst><a:lnStyleLst>{lines * 3}</a:lnStyleLst>'
        f"<a:effectStyleLst>{effects * 3}</a:effectStyleLst><a:bgFillStyleLst>{flat * 3}</a:bgFillStyleLst>"
        "</a:fmtScheme></a:themeElements></a:theme>"
    )


def level_style(
    level: int, size: int, fill: str, font: str, bold: bool = False, align: str = "l", indent: int = 0
) -> Any:
    bullet = '<a:buClr><a:schemeClr val="accent1"/></a:buClr><a:buFont typeface="Arial"/>'
    bullet += f'<a:buChar char="{"•" if level == 1 else "–"}"/>'
    return element(
        f'<a:lvl{level}pPr marL="{indent * level * EMU}" indent="{-indent * EMU}" algn="{align}" eaLnBrk="1">'
        f'<a:lnSpc><a:spcPct val="{90 if font == "mj" else 100}000"/></a:lnSpc>'
        f'<a:spcBef><a:spcPts val="{800 if indent else 0}"/></a:spcBef>{bullet if indent else "<a:buNone/>"}'
        f'<a:defRPr sz="{size}00" b="{int(bold)}">{fill}<a:latin typeface="+{font}-lt"/><a:ea typeface="+{font}-ea"/>'
        f"</a:defRPr></a:lvl{level}pPr>"
    )


def dress(shape: Any, box: Box, anchor: str, style: Any = None) -> None:
    move(shape, box)
    body = shape.element.txBody
    body.bodyPr.attrib.update({"anchor": anchor, "lIns": "0", "rIns": "0", "tIns": "0", "bIns": "0"})
    body.find("{*}lstStyle")[:] = [] if style is None else [style]


def dress_master(master: Any, design: Design, brand: Brand) -> None:
    title, body, date, footer, number = master.placeholders
    dress(title, TITLE, "ctr")
    dress(body, BODY, "t")
    for shape, box, align in ((footer, FOOTER, "l"), (date, DATE, "r"), (number, NUMBER, "r")):
        dress(shape, box, "ctr", level_style(1, 10, Colour(brand.soft).fill(), "mn", align=align))
    styles = master.element.find("{*}txStyles")
    styles.find("{*}titleStyle")[:] = [level_style(1, 28, design.title.fill(), "mj", design.bold)]
    sizes = enumerate((20, 18, 16, 16, 16), 1)
    styles.find("{*}bodyStyle")[:] = [level_style(level, size, INK.fill(), "mn", indent=20) for level, size in sizes]
    decorate(master, design.page)


def dress_front(layout: Any, look: tuple[Colour, Colour, list[Ornament]], design: Design, size: int) -> None:
    background, text, ornaments = look
    layout.element.set("showMasterSp", "0")
    layout.element.cSld.insert(0, element(f"<p:bg><p:bgPr>{background.fill()}<a:effectLst/></p:bgPr></p:bg>"))
    title, below, *feet = layout.placeholders
    dress(title, Box(80, 116, 620, 184), "b", level_style(1, size, text.fill(), "mj", design.bold))
    quieter = Colour("", text.slot, -0.15 if text == PAPER else 0.15)
    dress(below, Box(80, 318, 520, 110), "t", level_style(1, 20, quieter.fill(), "mn"))
    for shape in feet:
        remove(shape.element)
    decorate(layout, ornaments)


def next_id(page: Any) -> int:
    return max(map(int, page.element.xpath("//p:cNvPr/@id"))) + 1


def decorate(page: Any, ornaments: list[Ornament]) -> None:
    for shape, box, fill in reversed(ornaments):
        outline = QUARTER if shape == "quarter" else f'<a:prstGeom prst="{shape}"><a:avLst/></a:prstGeom>'
        markup = (
            f'<p:sp><p:nvSpPr><p:cNvPr id="{next_id(page)}" name="Ornament"/><p:cNvSpPr/><p:nvPr userDrawn="1"/>'
            f"</p:nvSpPr><p:spPr>{transform(box)}{outline}{fill}<a:ln><a:noFill/></a:ln></p:spPr></p:sp>"
        )
        page.element.cSld.spTree.insert(2, element(markup))


def add_logo(page: Any, brand: Brand, room: Box, right: bool) -> None:
    width, height = Image.open(str(brand.logo)).size
    scale = min(room.width / width, room.height / height)
    box = Box.around(room.centre, width * scale, height * scale)
    box = box._replace(left=room.right - box.width if right else room.left)
    _, relation = page.part.get_or_add_image_part(str(brand.logo))
    page.element.cSld.spTree.add_pic(next_id(page), "Logo", "Logo", relation, *emu(box))
