from pptx import Presentation
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from result import View, count, table


def view(path):
    slides = Presentation(path).slides
    return View([f"PowerPoint presentation, {count(len(slides), 'slide')}."], lines(slides))


def lines(slides):
    for number, slide in enumerate(slides, 1):
        yield f"## Slide {number}{' (hidden)' if slide.element.get('show') == '0' else ''}\n"
        title = slide.shapes.title
        for shape in sorted(slide.shapes, key=lambda shape: (shape != title, shape.top or 0, shape.left or 0)):
            yield from shape_lines(shape)
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            yield f"Notes: {notes.text}\n"
        yield "\n"


def shape_lines(shape):
    if isinstance(shape, GroupShape):
        for member in shape.shapes:
            yield from shape_lines(member)
    elif isinstance(shape, Picture):
        yield "(a picture, not shown)\n"
    elif shape.has_text_frame:
        for paragraph in shape.text_frame.paragraphs:
            if paragraph.text.strip():
                yield "  " * paragraph.level + paragraph.text.replace("\v", "\n") + "\n"
    elif getattr(shape, "has_table", False):
        yield from table([cell.text for cell in row.cells] for row in shape.table.rows)
    elif getattr(shape, "has_chart", False):
        yield from chart_lines(shape.chart)
    elif hasattr(shape, "has_chart"):
        yield "(a diagram or an embedded object, not shown)\n"


def chart_lines(chart):
    yield f"Chart: {chart.chart_title.text_frame.text if chart.has_title else ''}\n"
    try:
        for plot in chart.plots:
            rows = [[series.name, *("" if value is None else f"{value:.15g}" for value in series.values)] for series in plot.series]
            yield from table([["", *plot.categories], *rows])
    except (ValueError, NotImplementedError):
        yield "(its kind is not known, so its data is not shown)\n"


def read(request):
    return view(request.path)
