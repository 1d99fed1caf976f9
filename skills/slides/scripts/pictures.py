"""A picture on a slide, whole and in its own proportions."""

import io
from pathlib import Path

from canvas import SMALLEST, Canvas
from common import Problem
from diagrams import ZOOM, draw_diagram
from drawingml import emu
from geometry import Box
from outline import Picture
from paragraphs import Paragraph, Span
from PIL import Image, ImageOps, UnidentifiedImageError

LONGEST_SIDE = 2400
# The size of a diagram's text, in its own pixels.
DIAGRAM_TEXT = 16 * ZOOM


def load(canvas: Canvas, source: Path | str) -> tuple[io.BytesIO, tuple[int, int]]:
    if isinstance(source, str):
        return read(io.BytesIO(draw_diagram(source, canvas.template.brand)))
    try:
        return read(source)
    except (FileNotFoundError, UnidentifiedImageError):
        raise Problem(f"{source} is not a PNG or JPEG file here. Download or convert it first.") from None
    except Image.DecompressionBombError:
        raise Problem(f"{source} has too many pixels. Make it smaller first.") from None


def read(source: Path | io.BytesIO) -> tuple[io.BytesIO, tuple[int, int]]:
    given, saved = Image.open(source), io.BytesIO()
    image = ImageOps.exif_transpose(given)
    size = image.size
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    # As a PNG, a photo would be ten times as large.
    if given.format in ("JPEG", "MPO"):
        image.convert("RGB").save(saved, "JPEG", quality=90)
    else:
        image.convert("RGBA").save(saved, "PNG")
    saved.seek(0)
    return saved, size


def draw_picture(canvas: Canvas, picture: Picture, box: Box) -> None:
    content, (width, height) = load(canvas, picture.source)
    caption = [Paragraph([Span(picture.caption)], colour="soft")] * bool(picture.caption)
    [setting] = canvas.fit([caption], box._replace(height=40 * canvas.zoom), canvas.sizes(14, 10))
    room = box.inset(bottom=setting.height(box.width) + 6 * bool(caption))
    scale = min(room.width / width, room.height / height)
    if isinstance(picture.source, str):
        scale = min(scale, canvas.sizes(26, 26)[0] / DIAGRAM_TEXT)
        # The layout check cannot read the letters of a picture.
        if scale * DIAGRAM_TEXT < SMALLEST * canvas.zoom:
            raise Problem("The diagram would be too small to read. Draw it from left to right, or with fewer boxes.")
    place = Box.around(room.centre, width * scale, height * scale)
    shape = canvas.slide.shapes.add_picture(content, *emu(place))
    shape.element.nvPicPr.cNvPr.set("descr", picture.description or picture.caption)
    canvas.adopt(shape)
    if caption:
        canvas.panel(Box(box.left, place.bottom + 6, box.width, setting.height(box.width)), setting, align="ctr")
