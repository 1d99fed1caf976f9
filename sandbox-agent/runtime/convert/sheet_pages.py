"""A workbook as one page a sheet, with its grid and headings, as on a screen. Printing would cut its charts in two."""

import ctypes
import posixpath
import re
import zipfile
from pathlib import Path

import pypdfium2 as pdfium
from lxml import etree
from pypdfium2 import raw

SHOWN_ROWS = 300
MARGIN = 6
# Room for any sheet at its full size. `trim` takes away what is left over.
PRINT_SETUP = """
<sheetPr xmlns="{0}"><pageSetUpPr fitToPage="1"/></sheetPr>
<printOptions xmlns="{0}" headings="1" gridLines="{1}"/>
<pageMargins xmlns="{0}" left="0.2" right="0.2" top="0.2" bottom="0.2" header="0" footer="0"/>
<pageSetup xmlns="{0}" paperWidth="2500mm" paperHeight="2500mm" fitToWidth="1" fitToHeight="1"/>
<headerFooter xmlns="{0}"><oddHeader/><oddFooter/></headerFooter>"""
OWN_SETUP = re.compile(rb"<(/?)((?:\w{1,20}:)?)(printOptions|pageMargins|pageSetup|headerFooter|rowBreaks|colBreaks)\b")
CELL_ROW = re.compile(rb' r="[A-Z]{1,3}(\d{1,7})"[^<>]{0,80}(?<!/)>')
NO_GRID = re.compile(rb'showGridLines="(0|false)"')


def is_xlsx(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()


def lay_out(source: Path, target: Path) -> dict[str, int]:
    """Writes a copy that prints so, and gives each sheet's number of rows. All rows stay, since formulas need them."""
    with (
        zipfile.ZipFile(source) as original,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy,
    ):
        book = etree.fromstring(original.read("xl/workbook.xml"))
        namespace = etree.QName(book).namespace
        links = etree.fromstring(original.read("xl/_rels/workbook.xml.rels"))
        parts = {link.get("Id"): posixpath.join("/xl", link.get("Target"))[1:] for link in links}
        for name in book.findall("{*}definedNames/{*}definedName"):
            if name.get("name", "").startswith("_xlnm.Print_"):
                name.getparent().remove(name)
        names = book.find("{*}definedNames")
        if names is None:
            names = etree.SubElement(book, f"{{{namespace}}}definedNames")
        rows = {}
        for index, sheet in enumerate(book.iterfind("{*}sheets/{*}sheet")):
            part, title = parts[next(value for key, value in sheet.items() if key.endswith("}id"))], sheet.get("name")
            content = original.read(part)
            rows[title] = max((int(cell[1]) for cell in CELL_ROW.finditer(content)), default=0)
            copy.writestr(part, with_print_setup(content, namespace) if "worksheets/" in part else content)
            if rows[title] > SHOWN_ROWS:
                area = etree.SubElement(names, f"{{{namespace}}}definedName", name="_xlnm.Print_Area")
                area.set("localSheetId", str(index))
                area.text = "'{}'!$1:${}".format(title.replace("'", "''"), SHOWN_ROWS)
        copy.writestr("xl/workbook.xml", etree.tostring(book))
        for part in set(original.namelist()) - set(copy.namelist()):
            copy.writestr(part, original.read(part))
    return rows


def with_print_setup(sheet: bytes, namespace: str) -> bytes:
    # LibreOffice skips elements that it does not know, and takes the others in any order.
    sheet = OWN_SETUP.sub(rb"<\1\2unused", sheet)
    end = sheet.rindex(b"</")
    return sheet[:end] + PRINT_SETUP.format(namespace, int(not NO_GRID.search(sheet))).encode() + sheet[end:]


def titles_of(document: pdfium.PdfDocument) -> list[str]:
    starts = {mark.get_dest().get_index(): mark.get_title() for mark in document.get_toc(max_depth=1)}
    titles: list[str] = []
    for index in range(len(document)):
        titles.append(starts.get(index) or (titles[-1] if titles else ""))
    return titles


def trim(source: Path, target: Path, rows: dict[str, int]) -> None:
    with pdfium.PdfDocument(source) as document:
        for page, title in zip(document, titles_of(document), strict=True):
            boxes = [item.get_bounds() for item in page.get_objects(max_depth=1)] or [(0, 0, 200, 100)]
            left, bottom = (min(box[side] for box in boxes) for side in (0, 1))
            right, top = (max(box[side] for box in boxes) for side in (2, 3))
            if rows.get(title, 0) > SHOWN_ROWS:
                bottom, right = bottom - 16, max(right, left + 150)
                write_note(page, f"Rows 1 to {SHOWN_ROWS} of {rows[title]:,}", left, bottom)
            lighten_grid(page)
            page.gen_content()
            page.set_mediabox(left - MARGIN, bottom - MARGIN, right + MARGIN, top + MARGIN)
            page.set_cropbox(*page.get_mediabox())
        document.save(target)


def write_note(page: pdfium.PdfPage, text: str, left: float, baseline: float) -> None:
    note = raw.FPDFPageObj_NewTextObj(page.pdf, b"Helvetica", 10)
    raw.FPDFText_SetText(note, (ctypes.c_ushort * (len(text) + 1))(*map(ord, text)))
    raw.FPDFPageObj_Transform(note, 1, 0, 0, 1, left, baseline)
    raw.FPDFPage_InsertObject(page, note)


def lighten_grid(page: pdfium.PdfPage) -> None:
    """LibreOffice prints it in black hairlines, which look like borders."""
    width, colour = ctypes.c_float(), [ctypes.c_uint() for _ in "rgba"]
    for line in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        raw.FPDFPageObj_GetStrokeWidth(line, width)
        raw.FPDFPageObj_GetStrokeColor(line, *colour)
        if width.value < 0.15 and not any(part.value for part in colour[:3]):
            raw.FPDFPageObj_SetStrokeColor(line, 208, 212, 218, 255)
