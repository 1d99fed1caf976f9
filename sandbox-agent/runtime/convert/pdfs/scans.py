"""Reads what a page holds only as a picture."""

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageFilter
from reading import Part, Request, Unreadable
from recognized import recognized

from pdfs.words import Box

DOTS_PER_POINT = 200 / 72
LONGEST_SIDE = 3000
#: At some seconds each, more would keep a reader waiting for text that it may not want.
MOST_AT_ONCE = 20
#: Shares of the page. Between these, a picture is read only if its page or the whole file was asked for.
SMALLEST, LARGE = 0.04, 0.3


class Scans:
    def __init__(self, request: Request, pages: int) -> None:
        self.request = request
        self.pages = pages
        self.begun = 0
        self.failure = ""

    def page(self, page: pdfium.PdfPage, number: int) -> Part:
        return self.read(page, number, None, "a scanned or drawn page")

    def picture(self, page: pdfium.PdfPage, number: int, box: Box) -> Part:
        share = box.area / (page.get_width() * page.get_height())
        pages = self.request.pages
        # A contact sheet is for the layout, and would wait for every chart.
        least = SMALLEST if self.request.ocr or (pages and (self.request.whole or not pages[1:])) else LARGE
        if share >= least and looks_like_paper(render(page, box, 500 / max(box.width, box.height))):
            return self.read(page, number, box, "a picture")
        return Part(self.request.left_out("a picture", page=number) + "\n", page=number)

    def read(self, page: pdfium.PdfPage, number: int, box: Box | None, what: str) -> Part:
        self.begun += 1
        if self.begun > MOST_AT_ONCE and not self.request.whole:
            rest = f"{number}-{min(number + MOST_AT_ONCE - 1, self.pages)}" if number < self.pages else number
            return Part(self.request.left_out(what, page=rest) + "\n", page=number)
        try:
            scale = min(DOTS_PER_POINT, LONGEST_SIDE / max(page.get_size()))
            text = "" if self.failure else recognized(render(page, box, scale))
        except Unreadable as reason:
            # A caller that keeps the text must not take a passing failure for the file's content.
            if self.request.whole and box is None:
                raise
            text, self.failure = "", str(reason)
        if text:
            way = self.request.left_out(f"{what} as it looks", page=number)
            return Part(f"{text}{way}\n", page=number, ocr=True)
        cause = f", as OCR failed ({self.failure})" if self.failure else ", in which OCR found no text"
        return Part(self.request.left_out(what + cause, page=number) + "\n", page=number)


def render(page: pdfium.PdfPage, box: Box | None, scale: float) -> Image.Image:
    crop = (0.0, 0.0, 0.0, 0.0)
    if box:
        frame, box = (one.turned(-page.get_rotation() // 90) for one in (Box(*page.get_bbox()), box))
        margins = (box.left - frame.left, box.bottom - frame.bottom, frame.right - box.right, frame.top - box.top)
        left, bottom, right, top = (max(margin, 0) for margin in margins)
        crop = (left, bottom, right, top)
    picture: Image.Image = page.render(scale=scale, crop=crop, may_draw_forms=False, draw_annots=False).to_pil()
    return picture


def looks_like_paper(picture: Image.Image) -> bool:
    """Mostly light, and with sharp marks on it."""
    grey = picture.convert("L")
    shades = grey.histogram()
    marks = ImageChops.difference(grey, grey.filter(ImageFilter.BoxBlur(2))).histogram()
    return sum(shades[110:]) > sum(shades) / 2 and sum(marks[20:]) > 30
