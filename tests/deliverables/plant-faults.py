"""Writes files with one fault of layout on each page but the first, into the current folder."""

import docx
import xlsxwriter
from docx.shared import Inches as WordInches
from docx.shared import Pt as WordPt
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches, Pt
from reportlab.pdfgen.canvas import Canvas

PROSE = "Revenue grew in every region, and the north brought most of the growth. "
Image.linear_gradient("L").resize((600, 400)).save("photo.png")


def deck():
    made = Presentation()

    def slide(title, layout=5, filled=True):
        added = made.slides.add_slide(made.slide_layouts[layout])
        added.shapes.title.text = title
        if filled:
            added.shapes.add_picture("photo.png", Inches(5.5), Inches(2), Inches(4), Inches(4.5))
        return added

    def text(on, words, left=0.5, top=2, width=4, height=1, size=18):
        frame = on.shapes.add_textbox(*map(Inches, (left, top, width, height))).text_frame
        frame.word_wrap, frame.auto_size, frame.text = True, 0, words
        frame.paragraphs[0].runs[0].font.size = Pt(size)

    slide("Sales in 2025", 0, filled=False).placeholders[1].text = "销售回顾"
    text(slide("Out of its box"), PROSE * 3)
    both = slide("Figure on its label")
    text(both, "−12.4%", size=54)
    text(both, "Against last year", top=2.3)
    data = CategoryChartData()
    data.categories = [f"Distributionsgesellschaft{letter * 30}" for letter in "abcdefghijkl"]
    data.add_series("Sales", range(12))
    slide("Lost labels").shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *map(Inches, (0.5, 2, 3, 2.5)), data)
    text(slide("Small print"), PROSE, size=6)
    slide("Nearly empty", 1, filled=False).placeholders[1].text = "One thought"
    slide("Left blank", 1)
    text(slide("Left in"), "尊敬的{{客户}}")
    text(slide("No value"), "Margin: #DIV/0!")
    text(slide("Half on the picture"), "A caption that is too wide for its place", left=3.5, top=6, width=6)
    slide("Shrinks only in LibreOffice", 1, filled=False).placeholders[1].text = "\n".join([PROSE] * 6)
    table = slide("Long table", filled=False).shapes.add_table(20, 1, *map(Inches, (1, 2, 8, 4))).table
    for index, cell in enumerate(table.iter_cells()):
        cell.text = f"Region {index}"
    hidden = slide("Hidden, and sound")
    hidden.element.set("show", "0")
    text(hidden, "第三季度收入增长了12%")
    text(slide("After the hidden one"), "TODO")
    card = slide("A shadow, and sound").shapes.add_shape(1, *map(Inches, (0.5, 2, 4, 4.5)))
    card.text = PROSE
    shadow = (
        f'<a:effectLst {nsdecls("a")}><a:outerShdw dist="90000"><a:srgbClr val="000000"/></a:outerShdw></a:effectLst>'
    )
    card.element.spPr.append(parse_xml(shadow))
    made.save("faults.pptx")


def report():
    made = docx.Document()

    def page(lines=3):
        made.add_paragraph(PROSE * lines).paragraph_format.page_break_before = True

    made.add_heading("A sound page", 1)
    made.add_paragraph(PROSE * 8 + "CO").add_run("2").font.subscript = True
    page()
    made.add_picture("photo.png", width=WordInches(7))
    page()
    made.add_paragraph().add_run(PROSE).font.size = WordPt(5)
    page(30)
    made.add_heading("Sales by region", 2).paragraph_format.keep_with_next = False
    made.add_picture("photo.png", width=WordInches(5), height=WordInches(6))
    page()
    made.add_paragraph("Dear [Insert name], see Error! Reference source not found.")
    page(0)
    page()
    row = made.add_table(1, 1).rows[0]
    row.height, row.height_rule, row.cells[0].text = WordPt(19), 2, PROSE * 4
    page()
    made.add_picture("photo.png", width=WordInches(5), height=WordInches(5))
    made.add_paragraph("Figure 1. Sales").paragraph_format.page_break_before = True
    made.add_paragraph(PROSE * 3)
    made.save("faults.docx")


def workbook():
    with xlsxwriter.Workbook("faults.xlsx") as made:
        sound = made.add_worksheet("Sound")
        sound.write_row("A1", ["A title that flows over its empty neighbours"])
        sound.write_row("A2", ["North", 12, "=NA()"])
        sheet = made.add_worksheet("Faults")
        sheet.write("B2", 123456789012.5, made.add_format({"num_format": "#,##0.00"}))
        sheet.write_row("C4", ["A label that its neighbour cuts off", 5])
        sheet.write("A6", "=1/0")
        sheet.write("A7", "{{total}}")
        sheet.write("A9", PROSE, made.add_format({"font_size": 5}))
        sheet.write("G12", "Covered")
        sheet.insert_image("F10", "photo.png")
        sheet.write("A900", "=Gone!A1+nothing()")


def pdf():
    made = Canvas("faults.pdf")
    made.drawString(72, 700, PROSE)
    made.showPage()
    made.drawString(72, 700, "January")
    made.drawString(95, 702, "February")
    made.showPage()
    made.drawString(400, 700, PROSE)
    made.showPage()
    for top in range(700, 120, -20):
        made.drawString(72, top, PROSE)
    made.setFontSize(18)
    made.drawString(72, 100, "Outlook")
    made.showPage()
    made.drawString(72, 700, PROSE)
    made.save()


deck()
report()
workbook()
pdf()
