"""One slide, and the few things that are drawn on it: placeholders, panels of text, lines and tables."""

import copy
from dataclasses import replace
from typing import Any

from artwork import clear_of
from common import Problem
from drawingml import EMU, box_of, element, emu, move, remove
from geometry import Box, Point
from paragraphs import Paragraph, Span
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from template import FEET, Template, TextStyle, bodies_of, kind_of, title_of
from typesetting import Setting, sizes_between

SMALLEST = 9


class TooLong(Problem):
    def __init__(self, paragraphs: list[Paragraph]) -> None:
        longest = max((paragraph.text for paragraph in paragraphs), key=len)
        super().__init__(f'"{longest[:40]}{"…" * (len(longest) > 40)}" does not fit. Shorten it, or split the slide.')


class Canvas:
    def __init__(self, template: Template, layout: Any, chinese: bool) -> None:
        self.template, self.layout, self.palette, self.zoom = template, layout, template.palette, template.zoom
        self.slide = template.deck.slides.add_slide(layout)
        self.chinese, self.language = chinese, "zh-CN" if chinese else "en-US"
        self.style = TextStyle(template.body_font)
        self.free = bodies_of(self.slide)
        self.title: Setting | None = None

    def sizes(self, largest: float, smallest: float) -> list[float]:
        return list(
            sizes_between(max(round(largest * self.zoom), SMALLEST), max(round(smallest * self.zoom), SMALLEST))
        )

    def setting(self, paragraphs: list[Paragraph], size: float, style: TextStyle | None = None) -> Setting:
        return Setting(paragraphs, style or self.style, size, heading_font=self.template.heading_font)

    def fit(
        self, texts: list[list[Paragraph]], room: Box, sizes: list[float], style: TextStyle | None = None
    ) -> list[Setting]:
        """At the largest size at which each fits that room, so that neighbours match."""
        tried = [[self.setting(text, size, style) for text in texts] for size in sizes]
        fitting = [settings for settings in tried if all(one.height(room.width) <= room.height for one in settings)]
        if not fitting:
            raise TooLong(max(tried[-1], key=lambda one: one.height(room.width)).paragraphs)
        whole = [settings for settings in fitting if all(one.keeps_words(room.width) for one in settings)] or fitting
        return min(whole[:3], key=lambda settings: sum(one.strands(room.width) for one in settings))

    def fill_placeholder(self, shape: Any, text: list[Paragraph], smallest: float, phrased: bool = False) -> Setting:
        """In the template's own size and place, unless the text needs a smaller size or a logo is in the way."""
        style = self.template.style_of(self.layout, shape)
        if (clear := clear_of(self.layout, box_of(shape))) != box_of(shape):
            move(shape, clear)
        room = clear.inset(*style.insets)
        # A template may draw a box tighter around one line than the line is high.
        one_line = self.setting([Paragraph([Span("字" if self.chinese else "x")])], style.sizes[0], style).height(999)
        if room.height > one_line * 0.75:
            room = room._replace(height=max(room.height, one_line))
        sizes = list(sizes_between(style.sizes[0], max(smallest * self.zoom, SMALLEST)))
        [setting] = self.fit([text], room, sizes, style)
        setting = setting.phrased(room.width) if phrased else setting
        setting.write(shape.text_frame, self.palette, self.language)
        return setting

    def set_title(self, title: str, is_front: bool) -> None:
        if (shape := title_of(self.slide)) is not None and title:
            self.title = self.fill_placeholder(shape, [Paragraph([Span(title)])], 16, phrased=is_front)

    def title_dangles(self, size: float) -> bool:
        if not self.title or size > self.title.size:
            return False
        room = box_of(title_of(self.slide)).inset(*self.title.style.insets)
        return replace(self.title, size=size).ends_on_one_word(room.width)

    def shrink_title(self, size: float) -> None:
        if self.title and size < self.title.size:
            frame = title_of(self.slide).text_frame
            frame.clear()
            frame.paragraphs[0]._p.clear()
            replace(self.title, size=size).write(frame, self.palette, self.language)

    def body_style(self) -> TextStyle:
        return self.template.style_of(self.layout, self.free[0]) if self.free else self.style

    def body(self, box: Box, setting: Setting, fill: str = "", margin: float = 0, anchor: str = "t") -> None:
        """Into the layout's placeholder if it has one, so that the text shows in the outline and follows the master."""
        if not self.free:
            self.panel(box, setting, fill, margin, anchor)
            return
        shape = self.free.pop(0)
        if emu(box) != emu(box_of(shape)):
            move(shape, box)
        body = shape.text_frame._txBody.bodyPr
        body.set("anchor", anchor)
        if fill:
            shape.element.spPr.append(element(self.palette[fill].fill()))
            body.attrib.update({f"{side}Ins": str(round(margin * EMU)) for side in "ltrb"})
            body.append(element("<a:noAutofit/>"))
        setting.write(shape.text_frame, self.palette, self.language)

    def adopt(self, frame: Any) -> None:
        """Makes a chart, table or picture the content of a placeholder that is still free."""
        shape = next((shape for shape in self.free if kind_of(shape) == "obj"), None)
        if shape is not None:
            self.free.remove(shape)
            frame.element.xpath("./*/p:nvPr")[0].insert(0, copy.deepcopy(shape.element.ph))
            remove(shape.element)

    def panel(
        self,
        box: Box,
        setting: Setting | None = None,
        fill: str = "",
        margin: float = 0,
        anchor: str = "t",
        align: str = "l",
        outline: MSO_SHAPE = MSO_SHAPE.RECTANGLE,
    ) -> Any:
        shapes = self.slide.shapes
        shape = shapes.add_shape(outline, *emu(box)) if fill else shapes.add_textbox(*emu(box))
        if fill:
            remove(shape.element.find("{*}style"))
            shape.element.spPr.extend(map(element, (self.palette[fill].fill(), "<a:ln><a:noFill/></a:ln>")))
        body = shape.text_frame._txBody.bodyPr
        body.attrib.update(
            {"wrap": "square", "anchor": anchor, **{f"{side}Ins": str(round(margin * EMU)) for side in "ltrb"}}
        )
        body[:] = [element("<a:noAutofit/>")]
        if setting:
            setting.write(shape.text_frame, self.palette, self.language, align, self.palette.on(fill or "paper"))
        return shape

    def line(self, start: Point, end: Point, colour: str, width: float) -> None:
        shape = self.slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *emu(Box(*start, *end)))
        remove(shape.element.find("{*}style"))
        shape.element.spPr.append(element(f'<a:ln w="{round(width * EMU)}">{self.palette[colour].fill()}</a:ln>'))

    def finish(self, footer: str) -> None:
        for shape in list(self.slide.placeholders):
            if shape.element.tag.endswith("}sp") and not shape.text_frame.text:
                remove(shape.element)
        is_cover = len(self.template.deck.slides) == 1
        for shape in () if is_cover else self.layout.placeholders:
            if kind_of(shape) in FEET[1:3] and (kind_of(shape) == "sldNum" or shape.text_frame.text or footer):
                self.add_foot(shape, footer)

    def add_foot(self, model: Any, footer: str) -> None:
        own = copy.deepcopy(model.element)
        own.nvSpPr.cNvPr.set("id", str(self.slide.shapes._next_shape_id))
        own.spPr.clear()
        self.slide.shapes._spTree.insert_element_before(own, "p:extLst")
        for number in own.xpath(".//a:fld[@type='slidenum']/a:t"):
            number.text = str(len(self.template.deck.slides))
        if kind_of(model) == "ftr" and not model.text_frame.text:
            # LibreOffice gives a footer its looks only when it has a place of its own.
            move(self.slide.shapes[-1], box_of(model))
            self.slide.shapes[-1].text_frame.text = footer
