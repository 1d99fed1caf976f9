"""Usage: long-documents.py pdf|docx|xlsx SIZE FILE

Writes a report of SIZE pages, or a workbook of SIZE rows, for reading.ts. Runs in the sandbox.
"""

import copy
import io
import random
import sys
import textwrap
import zipfile

import docx
import openpyxl
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Table

WORDS = "the a of in and by revenue margin supplier quarter region rose fell forecast contract delivery 2024 12.5%"
REGIONS = ("North", "South", "East", "West")
PAGES_PER_TABLE = 4
SHEET = "xl/worksheets/sheet1.xml"
STRINGS = "xl/sharedStrings.xml"
NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LISTED = {
    "[Content_Types].xml": f'<Override PartName="/{STRINGS}" '
    'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"/>',
    "xl/_rels/workbook.xml.rels": f'<Relationship Id="strings" Target="/{STRINGS}" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/sharedStrings"/>',
}

chance = random.Random(1)


def paragraph() -> str:
    return " ".join(chance.choices(WORDS.split(), k=90)).capitalize() + "."


def figures() -> list[list[str]]:
    rows = [[chance.choice(REGIONS), *(f"{chance.randrange(10**5):,}" for _ in range(4))] for _ in range(8)]
    return [["Region", "Q1", "Q2", "Q3", "Q4"], *rows]


def write_pdf(pages: int, path: str) -> None:
    canvas = Canvas(path)
    for page in range(1, pages + 1):
        text = canvas.beginText(60, 790)
        text.setFont("Helvetica", 11)
        text.textLines([f"Section {page}", *(line for _ in range(5) for line in textwrap.wrap(paragraph(), 90))])
        canvas.drawText(text)
        if page % PAGES_PER_TABLE == 0:
            table = Table(figures(), 90, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
            table.wrapOn(canvas, 450, 200)
            table.drawOn(canvas, 60, 60)
        canvas.showPage()
    canvas.save()


def write_docx(pages: int, path: str) -> None:
    """python-docx takes longer for each paragraph that it adds, so the first pages are copied."""
    document = docx.Document()
    for page in range(1, PAGES_PER_TABLE + 1):
        document.add_heading("Section", 1).paragraph_format.page_break_before = True
        for _ in range(3):
            # Word cuts a paragraph into runs wherever it was edited.
            block = document.add_paragraph()
            for index, piece in enumerate(textwrap.wrap(paragraph(), 80, drop_whitespace=False)):
                block.add_run(piece).bold = index == 2
        for _ in range(3):
            document.add_paragraph(paragraph()[:70], "List Number")
        if page == PAGES_PER_TABLE:
            for row, texts in zip(document.add_table(9, 5, "Table Grid").rows, figures(), strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
    *blocks, end = document.element.body
    for block in blocks * (pages // PAGES_PER_TABLE - 1):
        end.addprevious(copy.deepcopy(block))
    document.save(path)


def write_xlsx(rows: int, path: str) -> None:
    """As Excel stores it, with the texts in a list of their own. openpyxl would put them into the cells."""
    book = openpyxl.Workbook()
    book.worksheets[0]["A1"].number_format = "yyyy-mm-dd"
    book.save(frame := io.BytesIO())
    strings: dict[str, int] = {}

    def cell(place: str, value: str | float) -> str:
        if isinstance(value, str):
            return f'<c r="{place}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        return f'<c r="{place}" s="{int(place[0] == "B")}"><v>{value}</v></c>'

    def row(number: int, *values: str | float) -> str:
        cells = (cell(f"{column}{number}", value) for column, value in zip("ABCDE", values, strict=True))
        return f'<row r="{number}">{"".join(cells)}</row>'

    def order(number: int) -> str:
        sale = (chance.choice(REGIONS), chance.randrange(1, 50), chance.randrange(10**6) / 100)
        return row(number, f"Order {number}", 45000 + number % 900, *sale)

    data = row(1, "Order", "Day", "Region", "Units", "Sales") + "".join(map(order, range(2, rows + 2)))
    parts = {
        SHEET: f'<worksheet {NAMESPACE}><dimension ref="A1:E{rows + 1}"/><sheetData>{data}</sheetData></worksheet>',
        STRINGS: f"<sst {NAMESPACE}>{''.join(f'<si><t>{text}</t></si>' for text in strings)}</sst>",
    }
    with zipfile.ZipFile(frame) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name, content in ({name: source.read(name).decode() for name in source.namelist()} | parts).items():
            target.writestr(name, content.replace("</", f"{LISTED[name]}</") if name in LISTED else content)


{"pdf": write_pdf, "docx": write_docx, "xlsx": write_xlsx}[sys.argv[1]](int(sys.argv[2]), sys.argv[3])
