"""Chooses a layout for what each slide holds, and shares the page out. What does not fit goes on to a further slide."""

import math

from artwork import clear_of
from canvas import Canvas, TooLong
from cards import draw_big_number, draw_comparison, draw_metrics, draw_process, draw_timeline
from charts import Chart
from common import CJK, Problem
from drawingml import box_of
from geometry import Box
from grids import as_points, draw_agenda, draw_decision, draw_points, draw_table
from native_chart import draw_chart
from outline import Cells, Columns, Entries, Page, Picture, Table, Visual
from paragraphs import Paragraph, Span
from pictures import draw_picture
from prose import draw_quote, draw_sources, draw_subtitle, draw_takeaway, draw_text, is_short
from template import Template, bodies_of, title_of
from text_size import Font
from typesetting import sizes_between

GAP = 20
BY_KIND = {"agenda": draw_agenda, "timeline": draw_timeline, "process": draw_process}


class Deck:
    def __init__(self, template: Template, pages: list[Page]) -> None:
        self.template, self.title = template, pages[0].title
        titles = "".join(page.title for page in pages)
        self.chinese = len(CJK.findall(titles)) > len(titles) / 4
        self.remarks: list[str] = []
        self.ordinary: list[Canvas] = []
        for page in pages:
            try:
                self.add(page, page is pages[0])
            except Problem as problem:
                raise Problem(f'The slide "{page.title[:60]}" on line {page.line}: {problem}') from None
        self.match_titles()

    def match_titles(self) -> None:
        """Titles of one size look planned. One very long title does not drag the others all the way down."""
        least = round(24 * self.template.zoom)
        fitted = min((canvas.title.size for canvas in self.ordinary if canvas.title), default=least)
        sizes = sizes_between(max(fitted, least), least)
        size = min(sizes, key=lambda size: sum(canvas.title_dangles(size) for canvas in self.ordinary))
        for canvas in self.ordinary:
            canvas.shrink_title(size)

    def add(self, page: Page, is_cover: bool) -> None:
        canvases = []
        if is_cover or page.is_divider:
            lead = page.text[:1] if Page(page.title, page.line, 1, page.text[:1]).is_divider else []
            below = page.text if page.is_divider else lead
            canvases.append(self.add_front(page, "cover" if is_cover else "section", below))
            page.text, page.layout = page.text[len(below) :], ""
        count = len(canvases)
        while page.text or page.visuals or page.metrics or page.quote or (page.sources and len(canvases) == count):
            canvases.append(self.add_content(page))
        if len(canvases) - count > 1:
            self.remarks.append(
                f'"{page.title}" took {len(canvases) - count} slides. Consider shortening or splitting it.'
            )
        if page.notes:
            canvases[0].slide.notes_slide.notes_text_frame.text = "\n".join(page.notes)

    def start(self, page: Page, role: str) -> Canvas:
        layout = self.template.layout_named(page.layout) if page.layout else self.template.roles[role]
        canvas = Canvas(self.template, layout, self.chinese)
        canvas.set_title(page.title, is_front=role in ("cover", "section"))
        return canvas

    def finish(self, canvas: Canvas) -> Canvas:
        fits = Font(self.template.body_font, 10).width(self.title) < 500
        canvas.finish(self.title if fits and not self.template.brand.template else "")
        return canvas

    def add_front(self, page: Page, role: str, below: list[Paragraph]) -> Canvas:
        canvas = self.start(page, role)
        places = bodies_of(canvas.slide, ("subTitle",)) + canvas.free
        if title_of(canvas.slide) is None:
            if not places:
                raise Problem(f'The layout "{canvas.layout.name}" has no place for text.')
            title = max(places, key=lambda shape: self.template.style_of(canvas.layout, shape).sizes[0])
            canvas.fill_placeholder(title, [Paragraph([Span(page.title)])], 16, phrased=True)
            places = [shape for shape in places if shape != title]
        else:
            title = title_of(canvas.slide)
        if below and places:
            canvas.fill_placeholder(places[0], below, 11)
        elif below:
            top = box_of(title).bottom + 8
            room = box_of(title)._replace(top=top, height=min(90, self.template.page.height - top))
            draw_subtitle(canvas, title, below, room)
        return self.finish(canvas)

    def role_for(self, page: Page) -> str:
        visual, roles = page.visuals[0] if page.visuals else None, self.template.roles
        if isinstance(visual, Chart | Table | Picture):
            return "two" if page.text else "content"
        if isinstance(visual, Entries) and visual.kind == "agenda" and "agenda" in roles and not page.text:
            return "agenda"
        if page.text:
            return "content"
        return "quote" if "quote" in roles and not (visual or page.metrics or page.sources) else "title"

    def add_content(self, page: Page) -> Canvas:
        """Takes from the page what it has placed."""
        role = self.role_for(page)
        canvas = self.start(page, role)
        is_special = page.layout or role in ("agenda", "quote")
        self.ordinary += [canvas] * (not is_special)
        box = self.template.free_area(canvas.layout) if is_special else clear_of(canvas.layout, self.template.area)
        # In line with the template's text, which stands a little inside its box.
        box = box.inset(*self.template.insets)
        if page.layout and title_of(canvas.slide) is None and page.title:
            page.text.insert(0, Paragraph([Span(page.title)], "heading"))
            page.title = ""
        box = draw_sources(canvas, page.sources, box)
        if page.quote and not (page.text or page.visuals or page.metrics):
            draw_quote(canvas, page.quote, box, in_placeholders=role == "quote")
        elif page.quote:
            box = draw_takeaway(canvas, page.quote, box)
        page.quote = []
        if role == "agenda" and isinstance(agenda := page.visuals.pop(0), Entries):
            colon = Span("：" if self.chinese else ": ")
            page.text = [Paragraph(name + [colon] * bool(detail) + detail, "number") for name, detail in agenda.rows]
        self.share_out(canvas, page, box)
        return self.finish(canvas)

    def share_out(self, canvas: Canvas, page: Page, box: Box) -> None:
        gap, visual = GAP * canvas.zoom, page.visuals.pop(0) if page.visuals else None
        metrics = page.metrics.pop(0) if page.metrics else []
        has_side = isinstance(visual, Chart | Table | Picture)
        figure = metrics.pop() if len(metrics) == 1 and (has_side or not visual) else None
        if metrics:
            share = 0.27 if visual else 1 if not page.text else 0.42 if is_short(page.text) else 0.3
            box = box.inset(top=draw_strip(canvas, metrics, box, share) + gap * (1 if visual else 1.4))
        if figure and not visual:
            width = box.width * (0.48 if page.text else 1)
            draw_big_number(canvas, figure, box._replace(width=width))
            page.text = draw_text(canvas, page.text, box.inset(left=width + 1.6 * gap), "beside")
        elif isinstance(visual, Entries) and visual.kind == "decision":
            page.text = draw_text(canvas, page.text, draw_decision(canvas, visual.rows, box, bool(page.text)), "beside")
        elif visual and has_side and (figure or page.text) and not (is_wide(visual) and not figure):
            side = box.inset(left=box.width * 0.7)
            # The visual comes first, so that it takes the placeholder at the left.
            self.draw_visual(canvas, page, visual, box.inset(right=side.width + gap))
            if figure:
                height = side.height * (0.4 if page.text else 1)
                draw_big_number(canvas, figure, side._replace(height=height))
                side = side.inset(top=height)
            page.text = draw_text(canvas, page.text, side, "panel")
        elif visual:
            self.draw_visual(canvas, page, visual, self.lead_in(canvas, page, box))
        elif not metrics and not page.layout and (points := as_points(page.text)):
            draw_points(canvas, points, box)
            page.text = []
        elif page.text:
            left = draw_text(canvas, page.text, box, "below" if metrics else "alone")
            if len(left) == len(page.text) and not metrics:
                raise TooLong(left[:1])
            page.text = left

    def lead_in(self, canvas: Canvas, page: Page, box: Box) -> Box:
        """Puts a few lines above what needs the whole width, and gives the room below them."""
        if not page.text:
            return box
        style = canvas.body_style()
        needed = canvas.setting(page.text, canvas.sizes(18, 18)[0], style).height(box.width)
        height = min(math.ceil(needed), box.height * 0.3)
        page.text = draw_text(canvas, page.text, box._replace(height=height), "lead")
        return box.inset(top=height + GAP * canvas.zoom * 0.7)

    def draw_visual(self, canvas: Canvas, page: Page, visual: Visual, box: Box) -> None:
        if isinstance(visual, Chart):
            draw_chart(canvas, visual, box)
        elif isinstance(visual, Picture):
            draw_picture(canvas, visual, box)
        elif isinstance(visual, Columns):
            draw_comparison(canvas, visual, box)
        elif isinstance(visual, Entries):
            BY_KIND[visual.kind](canvas, visual.rows, box)
        elif rest := draw_table(canvas, visual, box):
            page.visuals.insert(0, rest)


def draw_strip(canvas: Canvas, metrics: list[Cells], box: Box, share: float) -> float:
    """Figures across the top, in that share of the height or, if their labels are long, in more. Gives the height."""
    try:
        draw_metrics(canvas, metrics, box._replace(height=box.height * share))
    except TooLong:
        if share > 0.5:
            raise
        return draw_strip(canvas, metrics, box, share + 0.08)
    return box.height * share


def is_wide(visual: Visual) -> bool:
    return isinstance(visual, Table) and len(visual.aligns) > 5
