"""The layouts that are made of text: bullets, a statement, a quotation, and the lines at a slide's foot."""

import math
import re
from dataclasses import replace
from typing import Any

from canvas import Canvas, TooLong
from drawingml import element, first
from geometry import Box
from paragraphs import Paragraph, Span
from typesetting import Setting

# By the place of a text: its largest and smallest size, and its widest gap in ems.
PLACES = {
    "alone": (28, 16, 2.2),
    "below": (22, 14, 1.2),
    "beside": (22, 14, 1.0),
    "panel": (20, 13, 1.2),
    "lead": (18, 14, 0.45),
}
SPEAKER = re.compile(r"(?:^|(?<=[\s。！？”]))(?:—+|--|–)\s*(?=[^—]{1,80}$)")
QUOTATION_MARK = (
    '<a:custGeom><a:pathLst><a:path w="22" h="40"><a:moveTo><a:pt x="0" y="40"/></a:moveTo>'
    + "".join(
        f'<a:lnTo><a:pt x="{x}" y="{y}"/></a:lnTo>'
        for x, y in ((0, 20), (11, 0), (20, 0), (13, 19), (22, 19), (22, 40))
    )
    + "<a:close/></a:path></a:pathLst></a:custGeom>"
)


def is_short(text: list[Paragraph]) -> bool:
    return len(text) <= 4 and sum(len(paragraph.text) for paragraph in text) < 360


def draw_text(canvas: Canvas, text: list[Paragraph], box: Box, place: str) -> list[Paragraph]:
    """Gives the paragraphs that found no room."""
    if not text:
        return []
    largest, smallest, widest_gap = PLACES[place]
    style, margin = canvas.body_style(), 18 * canvas.zoom
    is_statement = place == "alone" and len(text) == 1 and text[0].kind == "plain" and not text[0].spans[0].code
    is_statement &= len(text[0].text) <= 200
    if is_statement:
        largest, margin = 38, min(56 * canvas.zoom, box.height * 0.15)
        text = [replace(text[0], colour="accent", in_heading_font=True)]
    is_panel = is_statement or place == "panel"
    room = box.padded(margin) if is_panel else box
    # Bullets never outshout the title.
    most = largest if is_statement else max(canvas.template.title_size * 0.87, style.sizes[0]) / canvas.zoom
    sizes = canvas.sizes(min(largest, most), smallest)
    count = count_fitting(canvas.setting(text, sizes[-1], style), room)
    if not count:
        return text
    if count < len(text):
        sizes = sizes[-3:]
    # Sizes above the template's own are only for a text that would leave the page bare.
    roomy = [
        size
        for size in sizes
        if size <= style.sizes[0] or canvas.setting(text[:count], size, style).height(room.width) <= room.height * 0.62
    ]
    [setting] = canvas.fit([text[:count]], room, roomy or sizes[-1:], style)
    setting = setting.spread(room.width, room.height * 0.86, widest_gap)
    is_middle = is_panel or place == "beside" or (place == "alone" and count == len(text) and is_short(text))
    outer = box if is_panel else box.inset(*(-inset for inset in style.insets))
    canvas.body(outer, setting, "wash" * is_panel, margin, "ctr" if is_middle else "t")
    return renumbered(text, count)


def count_fitting(setting: Setting, room: Box) -> int:
    text, count = setting.paragraphs, 0
    while count < len(text) and replace(setting, paragraphs=text[: count + 1]).height(room.width) <= room.height:
        count += 1
    if 0 < count < len(text):
        # The same share on each slide, and neither a heading nor a bullet parted from what belongs to it.
        count = math.ceil(len(text) / math.ceil(len(text) / count))
        return next((at for at in range(count, 0, -1) if not text[at].level and text[at - 1].kind != "heading"), count)
    return count


def renumbered(text: list[Paragraph], count: int) -> list[Paragraph]:
    """What follows the first `count`, with a list that was cut counting on from where it stood."""
    before = 0
    for paragraph in text[:count]:
        before = before if paragraph.level else before + 1 if paragraph.kind == "number" else 0
    for paragraph in text[count:] if before else ():
        if not paragraph.level:
            if paragraph.kind != "number":
                break
            paragraph.start += before
    return text[count:]


def draw_quote(canvas: Canvas, quote: list[Paragraph], box: Box, in_placeholders: bool) -> None:
    words, speaker = list(quote), []
    if found := SPEAKER.search(quote[-1].text):
        said = quote[-1].text[: found.start()].strip()
        words[-1:] = [Paragraph([Span(said)])] * bool(said)
        speaker = [Paragraph([Span(quote[-1].text[found.end() :])], scale=0.56, colour="soft")]
    if in_placeholders:
        speaker = [Paragraph(line.spans) for line in speaker]
        parts = [words, speaker] if speaker and len(canvas.free) > 1 else [words + speaker]
        for shape, part in zip(canvas.free, parts, strict=False):
            canvas.fill_placeholder(shape, part, 12)
        return
    zoom = canvas.zoom
    canvas.panel(box, fill="wash")
    room = box.inset(130 * zoom, 28 * zoom, 60 * zoom, 28 * zoom)
    text = [replace(paragraph, in_heading_font=True) for paragraph in words] + speaker
    [setting] = canvas.fit([text], room, canvas.sizes(34, 18))
    canvas.panel(room, setting, anchor="ctr")
    top = room.centre[1] - setting.height(room.width) / 2
    # Drawn, because a Chinese font would set the character small and in the middle of its square.
    for left in (48, 76):
        mark = canvas.panel(Box(box.left + left * zoom, top + 6 * zoom, 22 * zoom, 40 * zoom), fill="series2").element
        mark.spPr.replace(mark.spPr.find("{*}prstGeom"), element(QUOTATION_MARK))


def draw_takeaway(canvas: Canvas, text: list[Paragraph], box: Box) -> Box:
    margin = 10 * canvas.zoom
    room = Box(0, 0, box.width - 2 * margin, box.height * 0.18)
    [setting] = canvas.fit([[replace(paragraph, bold=True) for paragraph in text]], room, canvas.sizes(18, 12))
    height = setting.height(room.width) + 2 * margin
    canvas.panel(box.inset(top=box.height - height), setting, "tint", margin, "ctr", "ctr")
    return box.inset(bottom=height + 14 * canvas.zoom)


def draw_sources(canvas: Canvas, sources: list[Paragraph], box: Box) -> Box:
    if not sources:
        return box
    text = [replace(paragraph, colour="soft") for paragraph in sources]
    [setting] = canvas.fit([text], box._replace(height=box.height * 0.15), canvas.sizes(11, 9))
    height = setting.height(box.width)
    canvas.panel(box.inset(top=box.height - height), setting, anchor="b")
    return box.inset(bottom=height + 8 * canvas.zoom)


def draw_subtitle(canvas: Canvas, title: Any, text: list[Paragraph], room: Box) -> None:
    """For a layout that has no place for one. It takes the title's colour and side, which suit the background."""
    if room.height < 16:
        raise TooLong(text)
    styles = canvas.template.inheritance(canvas.layout, title)[1]
    colour = canvas.palette.read(first(styles, "a:lvl1pPr/a:defRPr/a:solidFill/*")) or canvas.palette["ink"]
    inset = canvas.template.style_of(canvas.layout, title).insets[0]
    room = room.inset(inset, 0, inset)
    [setting] = canvas.fit([[replace(paragraph, colour=colour.hex) for paragraph in text]], room, canvas.sizes(20, 11))
    canvas.panel(room, setting, align=first(styles, "a:lvl1pPr/@algn") or "l")
