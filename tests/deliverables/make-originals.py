"""Writes a workbook, a contract and a deck that are full of what libraries drop, into the current folder."""

import re
import zipfile

import docx
import xlsxwriter
from docx.oxml import parse_xml
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

OFFICE = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{OFFICE}/officeDocument/2006/relationships"'
WORD = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main"'
ORDERS = [("North", 10, 2), ("South", 20, 3), ("North", 30, 4), ("East", 40, 5)]
Image.linear_gradient("L").save("photo.png")
Image.radial_gradient("L").resize((400, 200)).save("other.jpg")


def link(key, kind, target):
    return f'<Relationship Id="{key}" Type="{OFFICE}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'


def links(*entries):
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(entries)}</Relationships>'


def workbook():
    with xlsxwriter.Workbook("draft.xlsx") as made:
        orders, summary, pivot = map(made.add_worksheet, ("Orders 订单", "Summary", "Pivot"))
        money, balance = made.add_format({"num_format": "#,##0.00"}), 0
        orders.set_column("A:E", 12)
        orders.add_table(
            "A1:C5", {"columns": [{"header": name} for name in ("Region", "Units", "Price")], "data": ORDERS}
        )
        orders.write_row("D1", ["Revenue", "So far"])
        for row, (_, units, price) in enumerate(ORDERS, 2):
            balance += units * price
            orders.write_formula(f"D{row}", f"=B{row}*C{row}", money, units * price)
            orders.write_formula(f"E{row}", f"=SUM($D$2:D{row})", money, balance)
        orders.write_formula("D6", "=SUM(D2:D5)", money, 400)
        orders.conditional_format("D2:D5", {"type": "data_bar", "data_bar_2010": True})
        orders.data_validation("B2:B5", {"validate": "integer", "criteria": ">", "value": 0})
        orders.write_comment("D6", "Checked")
        orders.merge_range("A8:C8", "Before tax")
        summary.write_column("A1", ["Tax", "Gross", "From the cube", "Due"])
        summary.set_column("A:B", 16)
        summary.write("B1", 0.25, made.add_format({"num_format": "0%"}))
        summary.write_formula("B2", "='Orders 订单'!D6*(1+Tax)", money, 500)
        summary.add_sparkline("C2", {"range": "'Orders 订单'!D2:D5"})
        summary.insert_textbox("A7", "Figures are provisional")
        made.define_name("Tax", "=Summary!$B$1")
        for column, place in (("D", "E2"), ("C", "E18")):
            chart = made.add_chart({"type": "column"})
            cells = {"categories": "='Orders 订单'!$A$2:$A$5", "values": f"='Orders 订单'!${column}$2:${column}$5"}
            chart.add_series(cells | ({"values_data": [20, 60, 120, 200]} if column == "D" else {}))
            summary.insert_chart(place, chart)
        pivot.set_column("A:B", 16)
        for row, cells in enumerate([("Row Labels", "Sum of Units"), ("East", 40), ("North", 40), ("South", 20)], 3):
            pivot.write_row(f"A{row}", cells)
        pivot.write_row("A7", ["Grand Total", 100])
    with zipfile.ZipFile("draft.xlsx") as draft:
        parts = {name: draft.read(name).decode() for name in draft.namelist()}
    as_excel_saves(parts)
    add_pivot_table(parts)
    with zipfile.ZipFile("plan.xlsx", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def add_part(parts, name, kind, content):
    parts[name] = content
    content_type = f"application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"
    entry = f'<Override PartName="/{name}" ContentType="{content_type}"/>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", f"{entry}</Types>")


def link_from_workbook(parts, entry):
    name = "xl/_rels/workbook.xml.rels"
    parts[name] = parts[name].replace("</Relationships>", f"{entry}</Relationships>")


def as_excel_saves(parts):
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(' fullCalcOnLoad="1"', "")
    sheet = parts["xl/worksheets/sheet1.xml"].replace("<f>B2*C2", '<f t="shared" ref="D2:D5" si="0">B2*C2')
    parts["xl/worksheets/sheet1.xml"] = re.sub(r"<f>B\d\*C\d</f>", '<f t="shared" si="0"/>', sheet)
    add_part(parts, "xl/calcChain.xml", "calcChain", f'<calcChain {MAIN}><c r="D2" i="1"/></calcChain>')
    link_from_workbook(parts, link("rId90", "calcChain", "calcChain.xml"))


def add_pivot_table(parts):
    numbers = '<sharedItems containsSemiMixedTypes="0" containsString="0" containsNumber="1"/>'
    cache = f"""<pivotCacheDefinition {MAIN} saveData="0" createdVersion="6" refreshedVersion="6">
      <cacheSource type="worksheet"><worksheetSource ref="A1:C5" sheet="Orders 订单"/></cacheSource>
      <cacheFields count="3">
        <cacheField name="Region"><sharedItems count="3"><s v="North"/><s v="South"/><s v="East"/></sharedItems>
        </cacheField>
        <cacheField name="Units">{numbers}</cacheField><cacheField name="Price">{numbers}</cacheField>
      </cacheFields></pivotCacheDefinition>"""
    table = f"""<pivotTableDefinition {MAIN} name="By region" cacheId="1" dataCaption="Values" outline="1">
      <location ref="A3:B7" firstHeaderRow="1" firstDataRow="1" firstDataCol="1"/>
      <pivotFields count="3">
        <pivotField axis="axisRow" showAll="0">
          <items count="4"><item x="2"/><item x="0"/><item x="1"/><item t="default"/></items></pivotField>
        <pivotField dataField="1" showAll="0"/><pivotField showAll="0"/>
      </pivotFields>
      <rowFields count="1"><field x="0"/></rowFields>
      <dataFields count="1"><dataField name="Sum of Units" fld="1"/></dataFields></pivotTableDefinition>"""
    definition = "pivotCache/pivotCacheDefinition1.xml"
    add_part(parts, f"xl/{definition}", "pivotCacheDefinition", cache)
    add_part(parts, "xl/pivotTables/pivotTable1.xml", "pivotTable", table)
    link_from_workbook(parts, link("rId91", "pivotCacheDefinition", definition))
    parts["xl/pivotTables/_rels/pivotTable1.xml.rels"] = links(link("rId1", "pivotCacheDefinition", f"../{definition}"))
    parts["xl/worksheets/_rels/sheet3.xml.rels"] = links(link("rId1", "pivotTable", "../pivotTables/pivotTable1.xml"))
    caches = '<pivotCaches><pivotCache cacheId="1" r:id="rId91"/></pivotCaches></workbook>'
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace("</workbook>", caches)


def invoice():
    with xlsxwriter.Workbook("invoice.xlsx") as made:
        sheet = made.add_worksheet("Invoice")
        sheet.write_column("A1", ["For {{client}}", "{{items.name}}", "Total", "{{note}}"])
        sheet.write_row("B2", ["{{items.price}}", "=B2*2"])
        sheet.write("C3", "=SUM(C2:C2)")
        sheet.write_formula("E1", "=_xll.RATE_OF_THE_DAY()", None, 1.08)


def contract():
    made = docx.Document()
    made.sections[0].header.paragraphs[0].text = "Offer to {{client}}"
    made.add_heading("Terms", 1)
    terms = made.add_paragraph("Payment is due wi")
    terms.add_run("thin 3")
    terms.add_run("0\u00a0days").bold = True
    terms.add_run(" of the buyer’s order.").add_picture("photo.png", width=Inches(0.2))
    made.add_paragraph("This offer lapses in May.")
    made.add_paragraph("货款应在三十天内付清。")
    earlier = f'<w:ins {WORD} w:id="7" w:author="Kim"><w:r><w:t>Delivery is free of charge.</w:t></w:r></w:ins>'
    made.add_paragraph()._p.append(parse_xml(earlier))
    control = f"""<w:sdt {WORD}><w:sdtPr><w:tag w:val="signer"/><w:showingPlcHdr/></w:sdtPr>
      <w:sdtContent><w:r><w:t>Click here to enter text.</w:t></w:r></w:sdtContent></w:sdt>"""
    made.add_paragraph("Signed: ")._p.append(parse_xml(control))
    table = made.add_table(3, 2, "Table Grid")
    for cell, text in zip(
        table._cells, ["Item", "Price", "Freight", "90", "{{items.name}}", "{{items.price}}"], strict=True
    ):
        cell.text = text
    made.save("contract.docx")


def deck():
    made = Presentation()
    slides = [made.slides.add_slide(made.slide_layouts[layout]) for layout in (0, 1, 5, 5)]
    for slide, title in zip(slides, ["Project Falcon", "Revenue grew by 12%", "By region", "The site"], strict=True):
        slide.shapes.title.text = title
    slides[0].placeholders[1].text = "For the board"
    slides[1].placeholders[1].text = "Two new wholesalers\nPrices held\nCosts fell\nStaff stayed\nStock is low"
    data = CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("Revenue", [3, 5])
    slides[2].shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *map(Inches, (1, 2, 8, 4.5)), data)
    slides[3].shapes.add_picture("photo.png", *map(Inches, (1, 2, 4, 4)))
    table = slides[3].shapes.add_table(2, 2, *map(Inches, (5.5, 2, 4, 1))).table
    for cell, text in zip(table.iter_cells(), ["Hall", "Area", "East", "400"], strict=True):
        cell.text = text
    # PowerPoint lists the titles among the file's properties.
    properties = next(part for part in made.part.package.iter_parts() if part.partname.endswith("app.xml"))
    properties._blob = properties.blob.replace(b"Office Theme", b"Project Falcon")
    made.save("review.pptx")


workbook()
invoice()
contract()
deck()
