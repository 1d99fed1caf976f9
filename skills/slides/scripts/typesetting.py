"""Measures paragraphs, and writes them into a shape just as they were measured."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from common import CJK
from drawingml import EMU, element
from palette import Palette
from paragraphs import Paragraph
from pptx.util import Pt
from template import TextStyle
from text_size import Font

# Heights of a line, of the tallest fonts that may be asked for. Those for Chinese are taller.
LINE, CHINESE_LINE = 1.23, 1.34
CODE_FONT = "Courier New"
PAUSE = re.compile(r"[：，；]|: ")


@dataclass(frozen=True)
class Setting:
    """Paragraphs at one size, with a gap between them in ems."""

    paragraphs: list[Paragraph]
    style: TextStyle
    size: float
    gap: float = 0.45
    heading_font: str = ""

    def size_of(self, paragraph: Paragraph) -> float:
        by_level = max(self.style.sizes[paragraph.level] / self.style.sizes[0], 0.8)
        return round(self.size * paragraph.scale * by_level * 2) / 2

    def font_of(self, paragraph: Paragraph) -> Font:
        bold = self.style.bold or is_bold(paragraph) or any(span.bold for span in paragraph.spans)
        family = self.heading_font if paragraph.in_heading_font else self.style.family
        return Font(CODE_FONT if any(span.code for span in paragraph.spans) else family, self.size_of(paragraph), bold)

    def has_own_bullet(self, paragraph: Paragraph) -> bool:
        return paragraph.kind == "bullet" and self.style.bulleted[paragraph.level] and not self.style.numbered

    def indent_of(self, paragraph: Paragraph) -> float:
        if self.has_own_bullet(paragraph):
            return self.style.indents[paragraph.level]
        return self.size * ({"bullet": 1, "number": 1.6}.get(paragraph.kind, 0) + paragraph.level * 1.2)

    def gap_before(self, index: int) -> float:
        paragraph = self.paragraphs[index]
        is_close = paragraph.level or self.paragraphs[index - 1].kind == "heading"
        return self.size * (min(self.gap, 0.3) if is_close else self.gap) if index else 0

    def leading_of(self, paragraph: Paragraph) -> float:
        """Running Chinese needs more room between its lines, unless the template has its own idea of that."""
        is_running = len(CJK.findall(paragraph.text)) > 8 and not self.style.bold
        return 1.1 if is_running and self.style.spacing == 1 and not self.style.exact_line else self.style.spacing

    def strands(self, width: float) -> int:
        """How many paragraphs end with one Chinese character alone on a line, or a statement with one word."""
        if len(self.paragraphs) == 1 and self.paragraphs[0].in_heading_font:
            return self.ends_on_one_word(width)
        ends = (self.lines(paragraph, width)[1:][-1:] for paragraph in self.paragraphs)
        return sum(len(end[0].rstrip("。！？")) == 1 and bool(CJK.match(end[0])) for end in ends if end)

    def ends_on_one_word(self, width: float) -> bool:
        _, *later = self.lines(self.paragraphs[0], width)
        return bool(later) and " " not in later[-1] and len(CJK.findall(later[-1])) < 4

    def phrased(self, width: float) -> "Setting":
        """A heading of two lines breaks after a colon or a Chinese comma, if it can, and not inside a phrase."""
        paragraph = self.paragraphs[0]
        if len(self.paragraphs) > 1 or len(paragraph.spans) != 1 or len(self.lines(paragraph, width)) != 2:
            return self
        text = paragraph.text
        for pause in sorted(PAUSE.finditer(text), key=lambda found: abs(found.end() - len(text) / 2)):
            parts = text[: pause.end()].rstrip(), text[pause.end() :]
            broken = replace(paragraph, spans=[replace(paragraph.spans[0], text="\n".join(parts))])
            if min(map(len, parts)) > len(text) / 5 and len(self.lines(broken, width)) == 2:
                return replace(self, paragraphs=[broken])
        return self

    def lines(self, paragraph: Paragraph, width: float) -> list[str]:
        text = paragraph.text.upper() if self.style.capitals else paragraph.text
        return self.font_of(paragraph).wrap(text, width - self.indent_of(paragraph))

    def height(self, width: float) -> float:
        total = 0.0
        for index, paragraph in enumerate(self.paragraphs):
            line = (
                self.size_of(paragraph)
                * (CHINESE_LINE if CJK.search(paragraph.text) else LINE)
                * self.leading_of(paragraph)
            )
            total += len(self.lines(paragraph, width)) * (self.style.exact_line or line) + self.gap_before(index)
        return total

    def keeps_words(self, width: float) -> bool:
        return all(self.font_of(one).longest_word(one.text) <= width - self.indent_of(one) for one in self.paragraphs)

    def spread(self, width: float, height: float, most: float) -> "Setting":
        """With the gaps widened towards that height."""
        gaps = sum(
            not one.level and before.kind != "heading"
            for before, one in zip(self.paragraphs, self.paragraphs[1:], strict=False)
        )
        spare = max(height - self.height(width), 0)
        return replace(self, gap=min(self.gap + spare / self.size / gaps, most)) if gaps else self

    def write(self, frame: Any, palette: Palette, language: str, align: str = "", colour: str = "") -> None:
        for index, paragraph in enumerate(self.paragraphs):
            target = frame.add_paragraph() if index else frame.paragraphs[0]
            self.set_shape_of(target._p.get_or_add_pPr(), index, align)
            for span in paragraph.spans:
                for number, line in enumerate(span.text.split("\n")):
                    if number:
                        target.add_line_break()
                        target._p[-1].append(element(f'<a:rPr sz="{self.size_of(paragraph) * 100:.0f}"/>'))
                    run = target.add_run()
                    run.text = line
                    properties = run._r.get_or_add_rPr()
                    properties.set("lang", language)
                    # What the template already says is left to it, so that the slide follows when it changes.
                    if not self.style.inherited or self.size_of(paragraph) != self.style.sizes[paragraph.level]:
                        run.font.size = Pt(self.size_of(paragraph))
                    run.font.bold, run.font.italic = is_bold(paragraph) or span.bold or None, span.italic or None
                    if span.struck:
                        properties.set("strike", "sngStrike")
                    if paragraph.colour or colour:
                        properties.append(element(palette[paragraph.colour or colour].fill()))
                    if span.code:
                        run.font.name = CODE_FONT
                    elif paragraph.in_heading_font:
                        properties.extend(map(element, ('<a:latin typeface="+mj-lt"/>', '<a:ea typeface="+mj-ea"/>')))
                    if span.link:
                        run.hyperlink.address = span.link
            if not paragraph.spans:
                target._p.append(element(f'<a:endParaRPr sz="{self.size * 100:.0f}"/>'))

    def set_shape_of(self, properties: Any, index: int, align: str) -> None:
        paragraph = self.paragraphs[index]
        properties.attrib.update({"algn": align} if align else {})
        properties.attrib.update({"lvl": str(paragraph.level)} if paragraph.level else {})
        if (leading := self.leading_of(paragraph)) != self.style.spacing:
            properties.append(element(f'<a:lnSpc><a:spcPct val="{leading * 1e5:.0f}"/></a:lnSpc>'))
        if len(self.paragraphs) > 1:
            for side, points in (("Bef", self.gap_before(index)), ("Aft", 0)):
                properties.append(element(f'<a:spc{side}><a:spcPts val="{points * 100:.0f}"/></a:spc{side}>'))
        is_item = paragraph.kind in ("bullet", "number")
        if self.has_own_bullet(paragraph) or not (is_item or self.style.bulleted[0]):
            return
        indent = self.indent_of(paragraph)
        hanging = indent - paragraph.level * 1.2 * self.size
        properties.attrib.update({"marL": str(round(indent * EMU)), "indent": str(-round(hanging * EMU))})
        marks = {
            "bullet": ['<a:buFont typeface="Arial"/>', f'<a:buChar char="{"–" if paragraph.level else "•"}"/>'],
            "number": [
                '<a:buFont typeface="+mn-lt"/>',
                f'<a:buAutoNum type="arabicPeriod" startAt="{max(paragraph.start, 1)}"/>',
            ],
        }
        properties.extend(map(element, marks.get(paragraph.kind, ["<a:buNone/>"])))


def is_bold(paragraph: Paragraph) -> bool:
    return paragraph.bold or paragraph.kind == "heading"


def sizes_between(largest: float, smallest: float) -> Iterable[float]:
    size = largest
    while size > smallest:
        yield size
        size -= max(1, size // 16)
    yield min(smallest, largest)
