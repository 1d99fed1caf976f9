"""Writes the documents that office.test.ts converts into the working folder. Their links lead to the given address."""

import sys
import uuid
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches

SITE = sys.argv[1]

deck = pptx.Presentation()
for title in ("First", "Hidden", "第三页"):
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = title
deck.slides[1].element.set("show", "0")
data = CategoryChartData()
data.categories = ["Lisbon", "Oslo"]
data.add_series("Sales", [3, 5])
slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Inches(1), Inches(2), Inches(8), Inches(5), data)
number = slide.shapes.add_textbox(0, 0, Inches(1), Inches(1)).text_frame.paragraphs[0]._p
number.append(parse_xml(f'<a:fld {nsdecls("a")} id="{{{uuid.UUID(int=1)}}}" type="slidenum"><a:t>#</a:t></a:fld>'))
deck.slide_layouts[5].background.fill.solid()
deck.slide_layouts[5].background.fill.fore_color.rgb = RGBColor(255, 240, 200)
deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Last"
deck.save("deck.pptx")

book = openpyxl.Workbook()
book.active.append([20, 22, "=A1+B1", "=_xlfn.XLOOKUP(22,A1:B1,A1:B1)", f'=_xlfn.WEBSERVICE("{SITE}/cell")'])
book.save("fresh.xlsx")
with zipfile.ZipFile("fresh.xlsx") as fresh, zipfile.ZipFile("stale.xlsx", "w") as stale:
    for name in fresh.namelist():
        content = fresh.read(name)
        assert name != "xl/worksheets/sheet1.xml" or b"A1+B1</f><v></v>" in content.replace(b"<v />", b"<v></v>")
        stale.writestr(name, content.replace(b"<v />", b"<v></v>").replace(b"A1+B1</f><v>", b"A1+B1</f><v>7"))

Image.new("RGB", (40, 40), "red").save("/tmp/private.png")
letter = docx.Document()
for font in ("Calibri", "Cambria", "Arial", "Times New Roman", "Microsoft YaHei"):
    letter.add_paragraph().add_run("中文 12" if "YaHei" in font else font).font.name = font
for address in (f"{SITE}/picture.png", "file:///tmp/private.png"):
    blip = letter.add_picture("/tmp/private.png")._inline.xpath(".//a:blip")[0]
    del blip.attrib[qn("r:embed")]
    blip.set(qn("r:link"), letter.part.relate_to(address, RELATIONSHIP_TYPE.IMAGE, is_external=True))
letter.save("letter.docx")

Path("/tmp/private.txt").write_text("PRIVATE")
NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "script")
)
Path("macro.fodt").write_text(f"""<?xml version="1.0"?>
<office:document {NAMESPACES} xmlns:ooo="http://openoffice.org/2004/office" xmlns:xlink="http://www.w3.org/1999/xlink"
    xmlns:dom="http://www.w3.org/2001/xml-events" office:version="1.3"
    office:mimetype="application/vnd.oasis.opendocument.text">
  <office:scripts>
    <office:script script:language="ooo:Basic"><ooo:libraries><ooo:library-embedded ooo:name="Standard">
      <ooo:module ooo:name="Module1"><ooo:source-code>Sub Main
ThisComponent.Text.End.String = "MACRO RAN"
End Sub</ooo:source-code></ooo:module>
    </ooo:library-embedded></ooo:libraries></office:script>
    <office:event-listeners><script:event-listener script:language="ooo:script" script:event-name="dom:load"
      xlink:href="vnd.sun.star.script:Standard.Module1.Main?language=Basic&amp;location=document"/>
    </office:event-listeners>
  </office:scripts>
  <office:body><office:text>
    <text:section text:name="Linked">
      <text:section-source xlink:href="file:///tmp/private.txt" text:filter-name="Text"/>
      <text:p>As saved</text:p></text:section>
    <text:p/>
  </office:text></office:body>
</office:document>""")

Path("page.html").write_text(
    f'<html><link rel="stylesheet" href="{SITE}/style.css"><body>Page<img src="{SITE}/img.png"></body></html>'
)
Path("cut.docx").write_bytes(Path("letter.docx").read_bytes()[:5000])
Path("words.docx").write_text("These are only words.")
Path("empty.xlsx").touch()
Path("semicolons.csv").write_text("Ort;Größe;Note\nKöln;12;=1+1\nBonn;7;x\n")
