"""A workbook as one page a sheet, with its grid and headings, as on a screen. Printing would cut its charts in two."""

import posixpath
import re
import zipfile
import zlib
from pathlib import Path

import pypdfium2 as pdfium
from lxml import etree

SHOWN_ROWS = 300
NOTE = f"Rows 1 to {SHOWN_ROWS} of"
MARGIN = 6
# Room for any sheet at its full size. `trim` takes away what is left over.
PRINT_SETUP = """
<sheetPr xmlns="{0}"><pageSetUpPr fitToPage="1"/></sheetPr>
<printOptions xmlns="{0}" headings="1" gridLines="{1}"/>
<pageMargins xmlns="{0}" left="0.2" right="0.2" top="0.5" bottom="0.2" header="0.25" footer="0"/>
<pageSetup xmlns="{0}" paperWidth="2500mm" paperHeight="2500mm" fitToWidth="1" fitToHeight="1"/>
<headerFooter xmlns="{0}"><oddHeader>{2}</oddHeader><oddFooter/></headerFooter>"""
OWN_SETUP = re.compile(rb"<(/?)((?:\w{1,20}:)?)(printOptions|pageMargins|pageSetup|headerFooter|rowBreaks|colBreaks)\b")
CELL_ROW = re.compile(rb' r="[A-Z]{1,3}(\d{1,7})"[^<>]{0,80}(?<!/)>')
CONTENT = re.compile(rb"\n(\d+) 0 obj\n<</Length \d+ 0 R/Filter/FlateDecode>>\nstream\n")
GRID = re.compile(rb"(/Worksheet<</MCID \d+>>BDC\n(?:0 0 0 RG\n)?)((?:[\d. ]+m [\d. ]+l S\n)+)")
NO_GRID = re.compile(rb'showGridLines="(0|false)"')


def lay_out(source: Path, target: Path) -> None:
    """Writes a copy that prints so. All rows stay, since formulas need them."""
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
        for index, sheet in enumerate(book.iterfind("{*}sheets/{*}sheet")):
            part, title = parts[next(value for key, value in sheet.items() if key.endswith("}id"))], sheet.get("name")
            content = original.read(part)
            rows = max((int(cell[1]) for cell in CELL_ROW.finditer(content)), default=0)
            copy.writestr(part, with_print_setup(content, namespace, rows) if "worksheets/" in part else content)
            if rows > SHOWN_ROWS:
                area = etree.SubElement(names, f"{{{namespace}}}definedName", name="_xlnm.Print_Area")
                area.set("localSheetId", str(index))
                area.text = "'{}'!$1:${}".format(title.replace("'", "''"), SHOWN_ROWS)
        copy.writestr("xl/workbook.xml", etree.tostring(book))
        for part in set(original.namelist()) - set(copy.namelist()):
            copy.writestr(part, original.read(part))


def with_print_setup(sheet: bytes, namespace: str, rows: int) -> bytes:
    # LibreOffice skips elements that it does not know, and takes the others in any order.
    sheet = OWN_SETUP.sub(rb"<\1\2unused", sheet)
    note = f"&amp;L{NOTE} {rows:,}" if rows > SHOWN_ROWS else ""
    end = sheet.rindex(b"</")
    return sheet[:end] + PRINT_SETUP.format(namespace, int(not NO_GRID.search(sheet)), note).encode() + sheet[end:]


def titles_of(document: pdfium.PdfDocument) -> list[str]:
    starts = {mark.get_dest().get_index(): mark.get_title() for mark in document.get_toc(max_depth=1)}
    titles: list[str] = []
    for index in range(len(document)):
        titles.append(starts.get(index) or (titles[-1] if titles else ""))
    return titles


def trim(source: Path, target: Path) -> None:
    # Only the page's box is set. If PDFium wrote a page anew, it would mix up fonts that have one name.
    with pdfium.PdfDocument(with_light_grid(source.read_bytes())) as document:
        for page in document:
            boxes = [item.get_bounds() for item in page.get_objects(max_depth=1)] or [(0, 0, 200, 100)]
            left, bottom = (min(box[side] for box in boxes) for side in (0, 1))
            right, top = (max(box[side] for box in boxes) for side in (2, 3))
            page.set_mediabox(left - MARGIN, bottom - MARGIN, right + MARGIN, top + MARGIN)
            page.set_cropbox(*page.get_mediabox())
        document.save(target)


def with_light_grid(pdf: bytes) -> bytes:
    """LibreOffice prints it in black, which looks like borders. The mended pages are appended, as an update."""
    updated, entries = bytearray(pdf), b""
    for found in CONTENT.finditer(pdf):
        drawn = zlib.decompressobj().decompress(memoryview(pdf)[found.end() : pdf.index(b"endstream", found.end())])
        lightened = GRID.sub(rb"\1q 0.82 0.83 0.85 RG\n\2Q\n", drawn)
        if lightened != drawn:
            entries += b"%s 1\n%010d 00000 n \n" % (found[1], len(updated))
            packed = zlib.compress(lightened)
            updated += b"%s 0 obj\n<</Length %d/Filter/FlateDecode>>\n" % (found[1], len(packed))
            updated += b"stream\n%s\nendstream\nendobj\n" % packed
    if not entries:
        return pdf
    trailer, _, end = pdf[pdf.rindex(b"trailer") :].rpartition(b">>")
    index = b"xref\n%s%s/Prev %s>>\nstartxref\n%d\n%%%%EOF\n" % (entries, trailer, end.split()[1], len(updated))
    return bytes(updated + index)
