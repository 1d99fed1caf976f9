"""A workbook as one page a sheet, with its grid and headings, as on a screen. Printing would cut its charts in two."""

import re
import zipfile
import zlib
from pathlib import Path

import pypdfium2 as pdfium
from lxml import etree
from workbooks.package import Package, attribute, is_on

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
# A cell's, and not an <xm:f> of a sparkline or a rule.
FORMULA = re.compile(rb"<(?:x:)?f(?: [^<>]{0,400})?(?:/>|(?<!/)>[^<]*</(?:x:)?f>)")
RESULT = re.compile(rb"\s{0,99}<(?:x:)?v(?: [^<>/]{0,40})?>[^<]")
CONTENT = re.compile(rb"\n(\d+) 0 obj\n<</Length \d+ 0 R/Filter/FlateDecode>>\nstream\n")
GRID = re.compile(rb"(/Worksheet<</MCID \d+>>BDC\n(?:0 0 0 RG\n)?)((?:[\d. ]+m [\d. ]+l S\n)+)")
NO_GRID = re.compile(rb'showGridLines="(0|false)"')


def sheet_parts(package: Package) -> dict[str, str | None]:
    """By title. A module of old macros is listed as a sheet, and has no part."""
    parts = {key: link.target for key, link in package.links(package.main).items()}
    return {one.get("name", ""): parts.get(attribute(one, "id")) for one in package.workbook.iterfind("{*}sheets/*")}


def lay_out(source: Path, target: Path) -> None:
    """Writes a copy that prints so. All rows stay, since formulas need them."""
    package = Package(str(source), is_computed=False)
    with package.archive as original, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        book = etree.fromstring(original.read(package.main))
        namespace, parts = etree.QName(book).namespace, sheet_parts(package)
        # Excel shows what is stored. LibreOffice would lay pivot tables out anew, and fail on what it cannot compute.
        as_stored = not is_on(package.setting("calcPr", "fullCalcOnLoad")) and not any(
            lacks_results(original.read(part)) for part in parts.values() if part
        )
        for name in book.findall("{*}definedNames/{*}definedName"):
            if name.get("name", "").startswith("_xlnm.Print_"):
                name.getparent().remove(name)
        names = book.find("{*}definedNames")
        if names is None:
            names = etree.SubElement(book, f"{{{namespace}}}definedNames")
        for index, (title, part) in enumerate(parts.items()):
            if not part or "worksheets/" not in part:
                continue
            content = FORMULA.sub(b"", original.read(part)) if as_stored else original.read(part)
            rows = max((int(cell[1]) for cell in CELL_ROW.finditer(content)), default=0)
            copy.writestr(part, with_print_setup(content, namespace, rows))
            if rows > SHOWN_ROWS:
                area = etree.SubElement(names, f"{{{namespace}}}definedName", name="_xlnm.Print_Area")
                area.set("localSheetId", str(index))
                area.text = "'{}'!$1:${}".format(title.replace("'", "''"), SHOWN_ROWS)
        copy.writestr(package.main, etree.tostring(book))
        left_out = stored_pivots(package) if as_stored else set()
        for part in set(original.namelist()) - set(copy.namelist()) - left_out:
            copy.writestr(part, original.read(part))


def lacks_results(sheet: bytes) -> bool:
    empty = (formula.start() for formula in FORMULA.finditer(sheet) if not RESULT.match(sheet, formula.end()))
    # A text may well be empty.
    return any(b't="str"' not in sheet[sheet.rfind(b"<", 0, start) : start] for start in empty)


def stored_pivots(package: Package) -> set[str]:
    """Without those that Excel renews as it opens the file."""
    return {
        table
        for part in filter(None, sheet_parts(package).values())
        for table in package.targets(part, "pivotTable")
        for cache in package.targets(table, "pivotCacheDefinition")
        if not is_on(package.xml(cache).get("refreshOnLoad"))
    }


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
