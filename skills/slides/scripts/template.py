"""What a template offers: which of its layouts serves which purpose, where content may go, and how text looks there."""

import re
from dataclasses import dataclass
from typing import Any

from artwork import clear_of
from brand import Brand, open_template
from choices import choose
from common import Problem
from drawingml import EMU, box_of, first, remove
from geometry import Box
from masters import from_theme
from palette import Palette
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml

TITLES = ("title", "ctrTitle")
FEET = ("dt", "ftr", "sldNum", "hdr")
FOR_TEXT = ("obj", "body", "subTitle")
OF_SAMPLES = (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.VIEW_PROPS)
NAMES = {
    "cover": r"cover|title slide|titelfolie|封面|标题幻灯片",
    "section": r"section|divider|chapter|abschnitt|节标题|章节|过渡",
    "agenda": r"agenda|contents|目录|议程",
    "quote": r"quot|引用|引言",
    "closing": r"closing|thank|\bend\b|结束|结尾|封底",
}


@dataclass(frozen=True)
class TextStyle:
    """Of a placeholder, or of a shape of ours. Sizes and indents go by level."""

    family: str
    sizes: tuple[float, ...] = (18, 16, 15, 15, 15)
    indents: tuple[float, ...] = (16, 32, 48, 64, 80)
    bold: bool = False
    capitals: bool = False
    spacing: float = 1
    # The height of a line in points, where the template fixes it.
    exact_line: float = 0
    insets: tuple[float, ...] = (0, 0, 0, 0)
    # The levels that have a bullet of their own.
    bulleted: tuple[bool, ...] = (False,) * 5
    # Whether one of those is a number, which would rank what has no order.
    numbered: bool = False
    inherited: bool = False


def kind_of(shape: Any) -> str:
    return str(shape.element.ph.get("type", "obj"))


def title_of(page: Any) -> Any:
    return next((shape for shape in page.placeholders if kind_of(shape) in TITLES), None)


def bodies_of(page: Any, kinds: tuple[str, ...] = FOR_TEXT) -> list[Any]:
    """The largest first, and of equals the one at the left."""
    shapes = [shape for shape in page.placeholders if kind_of(shape) in kinds]
    return sorted(shapes, key=lambda shape: (-round(box_of(shape).area / 2000), box_of(shape).left))


class Template:
    def __init__(self, brand: Brand) -> None:
        self.brand = brand
        self.deck: Any = Presentation(open_template(brand.template)) if brand.template else from_theme(brand)
        self.drop_slides()
        self.page = Box(0, 0, *(int(self.deck.element.sldSz.get(side)) / EMU for side in ("cx", "cy")))
        # Sizes are meant for a page that is 540 points high.
        self.zoom = min(self.page.height / 540, self.page.width / 720)
        self.layouts = [layout for master in self.deck.slide_masters for layout in master.slide_layouts]
        self.roles = self.find_roles()
        content = self.roles["content"]
        body = next(iter(self.large_bodies(content)), None)
        self.area = self.free_area(content)
        self.theme = parse_xml(content.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
        styles = self.inheritance(content, body)[1] if body else []
        self.insets = self.style_of(content, body).insets if body else (0, 0, 0, 0)
        self.title_size = self.style_of(content, title_of(content)).sizes[0]
        self.palette = Palette(self.theme, [content.element, content.slide_master.element], styles, brand)
        self.body_font, self.heading_font = self.family("+mn-lt"), self.family("+mj-lt")

    def drop_slides(self) -> None:
        """A template's sample slides, and whatever lists them, shows them, or would keep them in the file."""
        root = self.deck.element
        for entry in root.xpath("p:sldIdLst/p:sldId"):
            remove(entry)
            self.deck.part.rels.pop(entry.rId)
        for listing in root.xpath("p:extLst/p:ext[*[local-name()='sectionLst']] | p:custShowLst"):
            remove(listing)
        for owner in (self.deck.part, self.deck.part.package):
            for key in [key for key, relation in owner._rels.items() if relation.reltype in OF_SAMPLES]:
                owner._rels.pop(key)
        for page in (one for master in self.deck.slide_masters for one in (master, *master.slide_layouts)):
            for key in [key for key, relation in page.part.rels.items() if relation.reltype == RELATIONSHIP_TYPE.SLIDE]:
                page.part.rels.pop(key)
                for link in page.element.xpath(f".//*[@r:id='{key}']"):
                    remove(link)

    def large_bodies(self, layout: Any) -> list[Any]:
        upright = (shape for shape in bodies_of(layout) if shape.element.ph.get("orient") != "vert")
        return [shape for shape in upright if box_of(shape).area > 0.15 * self.page.area]

    def find_roles(self) -> dict[str, Any]:
        titled = [layout for layout in self.layouts if title_of(layout)]
        roomy = [layout for layout in titled if self.free_area(layout).area > 0.3 * self.page.area]
        if not roomy:
            raise Problem(
                f"No layout of {self.brand.template} has a title and room for content, so slides cannot be built on "
                "it. Use --theme, or copy and fill its slides with the office-editing skill."
            )

        def named(role: str, kind: str = "") -> list[Any]:
            typed = [layout for layout in titled if layout.element.get("type") == kind]
            return typed + [layout for layout in self.layouts if re.search(NAMES[role], layout.name, re.I)]

        def places(layout: Any) -> int:
            return sum(kind_of(shape) not in TITLES + FEET for shape in layout.placeholders)

        covers = named("cover", "title") + [one for one in titled if kind_of(title_of(one)) == "ctrTitle"]
        special = covers + named("section", "secHead") + named("agenda") + named("quote") + named("closing")
        plain = sorted((layout for layout in roomy if layout not in special), key=places) or roomy
        single = [layout for layout in plain if len(self.large_bodies(layout)) == 1]
        content = min(
            single, key=lambda one: (one.element.get("type") not in ("obj", "tx"), places(one)), default=plain[0]
        )
        area = self.free_area(content)
        alike = [one for one in plain if one.slide_master == content.slide_master]
        alike = [one for one in alike if not box_of(title_of(one)).meets(area.padded(4))]
        candidates = {
            "cover": [*covers, titled[0]],
            "section": [*named("section", "secHead"), *covers, titled[0]],
            "content": [content],
            "two": [*(one for one in alike if len(self.large_bodies(one)) == places(one) == 2), content],
            "title": [*(one for one in alike if not places(one)), content],
            "agenda": [one for one in named("agenda") if self.large_bodies(one)],
            "quote": [one for one in named("quote") if bodies_of(one)],
        }
        return {role: layouts[0] for role, layouts in candidates.items() if layouts}

    def free_area(self, layout: Any) -> Box:
        boxes = [box_of(shape) for shape in self.large_bodies(layout)]
        if boxes:
            corner = min(box.left for box in boxes), min(box.top for box in boxes)
            far = max(box.right for box in boxes), max(box.bottom for box in boxes)
            return clear_of(layout, Box.between(corner, far))
        margin = self.page.width * 0.06
        top = box_of(title_of(layout)).bottom + 12 if title_of(layout) else margin
        return clear_of(layout, self.page.inset(margin, top, margin, self.page.height * 0.11))

    def layout_named(self, name: str) -> Any:
        by_name = {layout.name: layout for layout in reversed(self.layouts)}
        return by_name[choose(name, reversed(by_name), "layout")]

    def family(self, typeface: str) -> str:
        group = {"+mj": "majorFont", "+mn": "minorFont"}.get(typeface[:3])
        return str(first([self.theme], f".//a:{group}/a:latin/@typeface") or "") if group else typeface

    def inheritance(self, layout: Any, shape: Any) -> tuple[list[Any], list[Any]]:
        """The shapes that a placeholder takes after, and the styles that its text does, the nearest first."""
        is_title, master = kind_of(shape) in TITLES, layout.slide_master
        own = [one for one in layout.placeholders if one.element.ph_idx == shape.element.ph_idx][:1]
        above = [one for one in master.placeholders if kind_of(one) == ("title" if is_title else "body")]
        shapes = [one.element for one in own + above]
        styles = [style for one in shapes for style in one.xpath("p:txBody/a:lstStyle")]
        return shapes, styles + master.element.xpath(f"p:txStyles/p:{'title' if is_title else 'body'}Style")

    def style_of(self, layout: Any, shape: Any) -> TextStyle:
        shapes, styles = self.inheritance(layout, shape)

        def levels(path: str) -> list[Any]:
            return [first(styles, f"a:lvl{level}pPr/{path}") for level in range(1, 6)]

        def inset(side: str) -> float:
            return int(first(shapes, f"p:txBody/a:bodyPr/@{side}Ins") or (91440 if side in "lr" else 45720)) / EMU

        bullets = levels("*[self::a:buNone or self::a:buChar or self::a:buBlip or self::a:buAutoNum]")
        spacing = levels("a:lnSpc/*")[0]
        is_exact = spacing is not None and spacing.tag.endswith("Pts")
        amount = 1e5 if spacing is None else float(spacing.get("val").replace("%", "000"))
        return TextStyle(
            family=self.family(levels("a:defRPr/a:latin/@typeface")[0] or "+mn-lt"),
            sizes=tuple(int(size or 1800) / 100 for size in levels("a:defRPr/@sz")),
            indents=tuple(int(indent or 0) / EMU for indent in levels("@marL")),
            bold=levels("a:defRPr/@b")[0] in ("1", "true"),
            capitals=levels("a:defRPr/@cap")[0] in ("all", "small"),
            spacing=1 if is_exact else amount / 1e5,
            exact_line=amount / 100 if is_exact else 0,
            insets=tuple(map(inset, "ltrb")),
            bulleted=tuple(bullet is not None and not bullet.tag.endswith("buNone") for bullet in bullets),
            numbered=any(bullet is not None and bullet.tag.endswith("buAutoNum") for bullet in bullets),
            inherited=True,
        )
