"""Writes the documents that reading.test.ts reads. Runs in the sandbox."""

import datetime
import hashlib

import docx
import openpyxl
import pptx
import pypdfium2
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib.figure import Figure
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

document = docx.Document()
document.add_heading("季度报告", 1)
paragraph = document.add_paragraph("Revenue ")
paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>fell</w:delText></w:r></w:del>"))
paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>grew</w:t></w:r></w:ins>"))
for cell, text in zip(document.add_table(2, 2)._cells, ["Region", "Sales", "East|West", "12"]):
    cell.text = text
document.add_comment(document.add_paragraph("Hire", "List Bullet").runs, "How many?")
document.sections[0].footer.paragraphs[0].text = "Confidential"
document.save("report.docx")

book = openpyxl.Workbook()
book.active.title = "销售"
for row in [["Sales by region"], [], ["Region", "Day", "Sum"], ["East, far", datetime.date(2024, 1, 2), 0.1 + 0.2]]:
    book.active.append(row)
book.create_sheet("Rates").append(["VAT", 19])
book["Rates"].sheet_state = "hidden"
book.save("book.xlsx")

deck = pptx.Presentation()
slide = deck.slides.add_slide(deck.slide_layouts[1])
slide.shapes.title.text = "Plan"
slide.placeholders[1].text = "Grow"
slide.notes_slide.notes_text_frame.text = "Speak slowly"
data = CategoryChartData()
data.categories = ["Q1", "Q2"]
data.add_series("East", [1, 2.5])
deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9999, 9999, data)
deck.save("deck.pptx")

figure = Figure()
figure.text(0.1, 0.5, "Total 1200")
figure.savefig("text.pdf")
Image.new("RGB", (400, 300), "grey").save("scan.pdf")
mixed = pypdfium2.PdfDocument.new()
for name in ["text.pdf", "scan.pdf", "scan.pdf", "text.pdf", "scan.pdf"]:
    mixed.import_pages(pypdfium2.PdfDocument(name))
mixed.save("mixed.pdf")

# No empty password fits these keys, which is all that a reader can tell of any encrypted file.
key = hashlib.sha256(b"key").hexdigest()
encryption = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >> /ID [<00> <00>] /Root"
with open("scan.pdf", "rb") as plain, open("locked.pdf", "wb") as locked:
    locked.write(plain.read().replace(b"/Root", encryption.encode()))

photo = Image.effect_noise((3000, 2000), 80).convert("RGB")
sideways = Image.Exif()
sideways[0x0112] = 6
photo.save("photo.jpg", exif=sideways)
Image.new("RGBA", (40, 30)).save("clear.png")
