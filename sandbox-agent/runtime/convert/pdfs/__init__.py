"""A PDF, a page at a time."""

import io
from collections.abc import Iterator
from functools import partial

import pypdfium2 as pdfium
from members import Member, read_all
from pypdfium2 import raw
from reading import Document, Part, Request, Unreadable, count, pages_among

from pdfs.forms import xfa_values
from pdfs.page import page_parts
from pdfs.scans import Scans

#: PDFium keeps the fonts and pictures of every page that it has loaded, until the file is closed.
PAGES_PER_OPENING = 250


def read(request: Request) -> Document:
    document = load(request.path)
    total = len(document)
    wanted = pages_among(total, request.pages)
    notes = [f"PDF, {count(total, 'page')}."]
    if files := attachments(document):
        notes.append(f"Attached to it, and read after its pages: {', '.join(file.name for file in files)}.")

    def parts() -> Iterator[Part]:
        if wanted.start == 1 and (values := xfa_values(document)):
            yield Part(f"## Values of the form (XFA)\n{values}")
        scans, current = Scans(request, total), document
        for number in wanted:
            if number % PAGES_PER_OPENING == 0:
                if current is not document:
                    current.close()
                current = load(request.path)
            try:
                page = current[number - 1]
            except pdfium.PdfiumError:
                yield Part(request.left_out("this page, which is damaged") + "\n", page=number)
                continue
            yield from page_parts(request, page, number, scans)
            page.close()
        if request.pages is None or (request.whole and wanted.stop > total):
            yield from read_all(request, files)

    return Document(notes, parts(), count=total)


def members(request: Request) -> list[Member]:
    return attachments(load(request.path))


def load(path: str) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("the PDF is encrypted. Ask for its password, or for a copy without one") from None
        raise
    document.init_forms()
    return document


def attachments(document: pdfium.PdfDocument) -> list[Member]:
    files = []
    for index in range(document.count_attachments()):
        attachment = document.get_attachment(index)
        try:
            content = bytes(attachment.get_data())
        except pdfium.PdfiumError:
            content = b"[Not shown: this attachment, which is damaged or only a link]\n"
        files.append(Member(attachment.get_name(), len(content), partial(io.BytesIO, content)))
    return files
