"""Usage: make-scan.py pdf|png PAGE...

Prints a scan: each page is typeset, rendered by PDFium, tilted and blurred. A tab starts the next column.
"""

import io
import sys

import pypdfium2
from PIL import ImageFilter
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

kind, *pages = sys.argv[1:]
pdfmetrics.registerFont(ttfonts.TTFont("Sans", f"{sys.prefix}/fonts/NotoSansCJKsc-Regular.ttf"))
typeset = io.BytesIO()
canvas = Canvas(typeset, pagesize=(420, 297))
for page in pages:
    canvas.setFont("Sans", 11)
    for row, line in enumerate(page.split("\n")):
        for column, cell in enumerate(line.split("\t")):
            canvas.drawString(30 + 130 * column, 260 - 20 * row, cell)
    canvas.showPage()
canvas.save()

rendered = [page.render(scale=150 / 72, grayscale=True).to_pil() for page in pypdfium2.PdfDocument(typeset)]
first, *rest = (page.rotate(2, 3, fillcolor=255).filter(ImageFilter.GaussianBlur(0.5)) for page in rendered)
scan = io.BytesIO()
first.save(scan, kind, resolution=150, save_all=bool(rest), append_images=rest)
sys.stdout.buffer.write(scan.getvalue())
