from itertools import groupby

import pypdfium2 as pdfium
from pypdfium2 import raw

import image
from result import Unreadable, View, count

# A scan often carries a page number or a stamp as real text.
FEW_CHARACTERS = 100


def view(path, page_number):
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("the PDF is encrypted. Ask for its password, and open it with pdfplumber") from None
        raise
    if page_number:
        return view_page(document, page_number)
    texts, unread = [], []
    for number, page in enumerate(document, 1):
        text = text_of(page)
        if is_picture(page, text):
            unread.append(number)
            text += "\n(scanned or drawn: not read)"
        texts.append(f"## Page {number}\n{text.strip()}\n\n")
        page.close()
    notes = [f"PDF, {count(len(document), 'page')}."]
    if unread:
        pages = f"{'page' if len(unread) == 1 else 'pages'} {ranges(unread)}"
        notes.append(f"Not read, being scanned or drawn: {pages}. To see one as an image, set page={unread[0]}.")
    return View(notes, texts)


def view_page(document, number):
    if number > len(document):
        raise Unreadable(f"it has {count(len(document), 'page')}, so there is no page {number}")
    document.init_forms()
    page = document[number - 1]
    picture = page.render(scale=image.LONGEST_SIDE / max(page.get_size())).to_pil()
    return View([f"PDF, page {number} of {len(document)}."], [text_of(page)], image.for_model(picture))


def text_of(page):
    # PDFium marks a hyphen at the end of a line with U+FFFE or U+0002.
    text = page.get_textpage().get_text_range()
    return text.replace("\r\n", "\n").replace("\ufffe", "-").replace("\x02", "-")


def is_picture(page, text):
    if len(text) > FEW_CHARACTERS:
        return False
    if not text.strip():
        return any(True for _ in page.get_objects())
    boxes = (item.get_bounds() for item in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return covered > page.get_width() * page.get_height() / 2


def ranges(numbers):
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def read(request):
    return view(request.path, request.pages and request.pages.start)
