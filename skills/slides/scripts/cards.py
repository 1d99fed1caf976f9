"""The layouts that are made of cards: figures, comparisons, timelines and processes."""

from dataclasses import replace

from canvas import Canvas, TooLong
from drawingml import EMU
from geometry import Box
from outline import Cells, Columns
from paragraphs import Paragraph, Span
from pptx.enum.shapes import MSO_SHAPE
from typesetting import Setting

GAP, MARGIN = 18, 18


def filled(*paragraphs: Paragraph) -> list[Paragraph]:
    return [paragraph for paragraph in paragraphs if paragraph.spans]


def tallest(settings: list[Setting], width: float) -> float:
    return max(setting.height(width) for setting in settings)


def centred(box: Box, height: float) -> Box:
    """A little above the middle, where the eye looks for it."""
    height = height if height < box.height * 0.85 else box.height
    return Box(box.left, box.top + (box.height - height) * 0.4, box.width, height)


def set_metrics(canvas: Canvas, rows: list[Cells], room: Box, largest: float, text: float, fill: str) -> list[Setting]:
    """Each figure stays on one line, whatever size that takes, so that it never loses its sign or its unit."""
    colours = ("", "") if fill == "strong" else ("accent", "soft")
    figures = [Paragraph(row[0], bold=True, colour=colours[0], in_heading_font=True) for row in rows]
    for size in canvas.sizes(largest, 14):
        small = max(min(canvas.sizes(text, text)[0], round(size * 0.62)), canvas.sizes(12, 12)[0])
        cards = [
            filled(
                replace(figure, scale=size / small), Paragraph(label), Paragraph(note, scale=0.85, colour=colours[1])
            )
            for figure, (_, label, note) in zip(figures, rows, strict=True)
        ]
        settings = [replace(canvas.setting(card, small), gap=0.15) for card in cards]
        on_one_line = all(len(one.lines(one.paragraphs[0], room.width * 0.96)) == 1 for one in settings)
        if on_one_line and tallest(settings, room.width) <= room.height:
            return settings
    raise TooLong([paragraph for card in cards for paragraph in card])


def draw_metrics(canvas: Canvas, rows: list[Cells], box: Box) -> None:
    gap, margin = GAP * canvas.zoom, min(MARGIN * canvas.zoom, box.height * 0.09)
    # Four that have the page to themselves fill it better two by two.
    is_grid = len(rows) == 4 and box.height > 280 * canvas.zoom
    cards = [card for row in box.rows(1 + is_grid, gap) for card in row.columns(len(rows) // (1 + is_grid), gap)]
    room = cards[0].inset(MARGIN * canvas.zoom, margin, MARGIN * canvas.zoom, margin)
    settings = set_metrics(canvas, rows, room, min(72, room.height / canvas.zoom * 0.45), 20, "wash")
    height = tallest(settings, room.width)
    for card, setting in zip(cards, settings, strict=True):
        place = centred(card, height + 130 * canvas.zoom)
        body = canvas.panel(place, setting, "wash", MARGIN * canvas.zoom).text_frame
        body.margin_top, body.margin_bottom = round((place.height - height) / 2 * EMU), 0


def draw_big_number(canvas: Canvas, row: Cells, box: Box) -> None:
    margin = min(32 * canvas.zoom, box.width * 0.07)
    is_large = box.height > 250 * canvas.zoom
    [setting] = set_metrics(
        canvas, [row], box.padded(margin), 120 if is_large else 48, 24 if is_large else 16, "strong"
    )
    canvas.panel(box, setting, "strong", margin, "ctr", "ctr" if box.width > 600 * canvas.zoom else "l")


def draw_comparison(canvas: Canvas, given: Columns, box: Box) -> None:
    margin, count = MARGIN * canvas.zoom, len(given.columns)
    inner = box.columns(count, GAP * canvas.zoom)[0].padded(margin)
    headings = [[replace(column[0], in_heading_font=True)] for column in given.columns]
    heads = canvas.fit(headings, inner._replace(height=54 * canvas.zoom), canvas.sizes(22 if count < 4 else 18, 13))
    head = tallest(heads, inner.width) + margin * 1.3
    room = inner.inset(top=head)
    bodies = canvas.fit([column[1:] for column in given.columns], room, canvas.sizes(min(22, 27 - 2.5 * count), 12))
    longest = [body for body in bodies if len(body.paragraphs) > 1] or bodies
    gap = min(body.spread(room.width, room.height * 0.8, 1.8).gap for body in longest)
    bodies = [replace(body, gap=gap) for body in bodies]
    box = centred(box, max(head + tallest(bodies, room.width) + 3 * margin, 300 * canvas.zoom))
    # A heading in bold marks the choice that is recommended.
    chosen = [all(span.bold for span in column[0].spans) for column in given.columns]
    for card, title, body, is_chosen in zip(box.columns(count, GAP * canvas.zoom), heads, bodies, chosen, strict=True):
        fill = "strong" if is_chosen or not any(chosen) else "rule"
        frame = canvas.panel(card._replace(height=head), title, fill, margin, "ctr").text_frame
        frame.margin_top = frame.margin_bottom = 0
        canvas.panel(card.inset(top=head), body, "tint" if is_chosen else "wash", margin)


def draw_process(canvas: Canvas, rows: list[Cells], box: Box) -> None:
    zoom, gap = canvas.zoom, 12 * canvas.zoom
    margin, point = (MARGIN if len(rows) < 5 else 12) * zoom, 20 * zoom
    has_details = any(detail for _, detail in rows)
    head = min((76 if has_details else 170) * zoom, box.height)
    column = box.columns(len(rows), gap)[0]
    names = [[Paragraph(name, bold=True, in_heading_font=True)] for name, _ in rows]
    heads = canvas.fit(names, Box(0, 0, column.width - 2 * margin - point / 2, head - 8), canvas.sizes(22, 12))
    numbers = (
        Paragraph([Span(str(number))], scale=1.9, bold=True, colour="accent", in_heading_font=True)
        for number in range(1, 9)
    )
    details = [filled(number, Paragraph(detail)) for number, (_, detail) in zip(numbers, rows, strict=False)]
    room = column.inset(top=head + gap).padded(margin)
    bodies = canvas.fit(details, room, canvas.sizes(22 if len(rows) < 5 else 18, 12)) if has_details else []
    if bodies:
        box = centred(box, max(head + gap + tallest(bodies, room.width) + 3 * margin, 300 * zoom))
    else:
        box = centred(box, head)
    for index, card in enumerate(box.columns(len(rows), gap)):
        arrow = canvas.panel(
            card._replace(height=head), heads[index], "strong", margin, "ctr", outline=MSO_SHAPE.PENTAGON
        )
        arrow.adjustments[0] = point / min(head, card.width)
        arrow.text_frame.margin_top = arrow.text_frame.margin_bottom = 0
        if bodies:
            canvas.panel(card.inset(top=head + gap), bodies[index], "wash", margin)


def draw_timeline(canvas: Canvas, rows: list[Cells], box: Box) -> None:
    if len(rows) > 5:
        for part, row in zip(
            (rows[: (len(rows) + 1) // 2], rows[(len(rows) + 1) // 2 :]), box.rows(2, 12), strict=True
        ):
            draw_stretch(canvas, part, rows, row, (len(rows) + 1) // 2)
    else:
        draw_stretch(canvas, rows, rows, box, len(rows))


def draw_stretch(canvas: Canvas, shown: list[Cells], rows: list[Cells], box: Box, across: int) -> None:
    zoom, is_whole = canvas.zoom, len(shown) == len(rows)
    margin, dot, step = (16 if is_whole else 10) * zoom, 16 * zoom, (24 if is_whole else 13) * zoom
    column = box.columns(across, GAP * zoom)[0]
    whens = [[Paragraph(row[0], bold=True, colour="accent", in_heading_font=True)] for row in rows]
    dates = canvas.fit(whens, column._replace(height=(42 if is_whole else 30) * zoom), canvas.sizes(26, 12))
    head = tallest(dates, column.width)
    room = column.inset(top=head + 2 * step).padded(margin)
    texts = [filled(Paragraph(what, bold=True), Paragraph(detail, scale=0.85)) for _, what, detail in rows]
    bodies = canvas.fit(texts, room, canvas.sizes(24 if across < 5 else 20, 12))
    box = centred(box, max(head + 2 * step + tallest(bodies, room.width) + 3 * margin, 280 * zoom))
    level, start = box.top + head + step * 0.8, 0 if shown[0] is rows[0] else across
    canvas.line((box.left, level), (box.right, level), "muted", 2)
    for index, card in enumerate(box.columns(across, GAP * zoom)[: len(shown)], start):
        # A date in bold marks where things stand.
        is_now = all(span.bold for span in rows[index][0])
        canvas.panel(card._replace(height=head), dates[index], anchor="b")
        marker = Box(card.left, level - dot / 2, dot, dot)
        canvas.panel(marker, fill="series2" if is_now else "strong", outline=MSO_SHAPE.OVAL)
        canvas.panel(card.inset(top=head + 2 * step), bodies[index], "strong" if is_now else "wash", margin)
