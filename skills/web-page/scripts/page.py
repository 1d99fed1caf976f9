"""Turns Markdown into one HTML file that needs no network: an article or a dashboard."""

import argparse
import json
from html import escape
from pathlib import Path

from brand import Brand, add_brand_options, load_brand
from citations import put_in_place_of
from common import output_path, run
from figures import Drawing, picture_of, read_picture
from lxml import html
from lxml.html import HtmlElement
from lxml.html.builder import E
from manuscript import Manuscript, plain_text, read_manuscript, run_pandoc, serialize

ASSETS = Path(__file__).parent.parent / "assets"
FILTER_FROM_ROWS = 12


def brand_css(brand: Brand) -> str:
    def fonts(*names: str) -> str:
        quoted = (json.dumps(name, ensure_ascii=False).replace("<", "") for name in names)
        return ", ".join([*quoted, '"PingFang SC"', "system-ui", "sans-serif"])

    colours = {name: getattr(brand, name) for name in ("ink", "soft", "rule", "wash", "highlight")}
    values = {name: f"#{colour}" for name, colour in {**colours, "accent": brand.accent_text}.items()}
    values["heading-font"] = fonts(brand.heading_font, brand.chinese_heading_font)
    values["body-font"] = fonts(brand.body_font, brand.chinese_body_font)
    return ":root {\n" + "".join(f"  --{name}: {value};\n" for name, value in values.items()) + "}\n"


def make_sortable(table: HtmlElement, chinese: bool) -> None:
    table.remove(table.find("colgroup"))
    for cell in table.iter("th"):
        button = E.button(cell.text or "", *cell)
        cell.text = None
        cell.set("scope", "col")
        cell.append(button)
    frame, label = E.div({"class": "table"}), "筛选" if chinese else "Filter"
    if len(table.findall(".//tr")) > FILTER_FROM_ROWS:
        frame.append(E.input({"aria-label": label}, type="search", placeholder=label))
    put_in_place_of(table, frame)
    frame.append(E.div(table, tabindex="0"))


def set_formulas(root: HtmlElement) -> None:
    """As MathML, which browsers draw themselves. Only a page with formulas waits for pandoc."""
    if formulas := root.findall(".//script"):
        converted = run_pandoc("".join(f"<p>{serialize(each)}</p>" for each in formulas), "--to=html", "--mathml")
        made = html.fragment_fromstring(converted, create_parent="div").findall(".//math")
        for formula, mathml in zip(formulas, made, strict=True):
            put_in_place_of(formula, mathml)


def to_main(manuscript: Manuscript, brand: Brand, kind: str) -> HtmlElement:
    body, header = manuscript.body, E.header(manuscript.title)
    if brand.logo:
        header.insert(0, E.img({"class": "logo"}, src=read_picture(brand.logo)["src"], alt=""))
    if manuscript.subtitle is not None:
        manuscript.subtitle.set("class", "subtitle")
        header.append(manuscript.subtitle)
    for table in body.findall(".//table"):
        make_sortable(table, manuscript.chinese)
    for contents in body.findall("nav"):
        links = (E.a(plain_text(heading), href=f"#{heading.get('id')}") for heading in body.findall("h2"))
        contents.append(E.ol(*map(E.li, links)))
    main = E.main({"class": kind}, header)
    for block in list(body):
        if block.tag == "h2":
            main.append(E.section())
        (main if block.tag == "section" else main[-1]).append(block)
    set_formulas(main)
    return main


def with_charts_inline(main: HtmlElement) -> str:
    """Inline, their text can be selected. An HTML parser would lower the case of SVG's names, so they go in last."""
    drawings = []
    for image in main.findall(".//figure[@class='chart']/img"):
        svg = picture_of(image.get("src")).read().decode()
        drawings.append(svg[svg.index("<svg") :])
        image.getparent().attrib.update({"role": "img", "aria-label": image.get("alt")})
        put_in_place_of(image, E("x-chart"))
    parts = serialize(main).split("<x-chart></x-chart>")
    return "".join(part + svg for part, svg in zip(parts, [*drawings, ""], strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("markdown", type=Path)
    parser.add_argument("output", help="an .html")
    parser.add_argument("--dashboard", action="store_true", help="wide, with each section as a card")
    add_brand_options(parser)
    args = parser.parse_args()

    path, brand = output_path(args.output, ".html"), load_brand(args.theme, args.template)
    manuscript = read_manuscript(args.markdown, Drawing(brand, args.markdown.parent, "svg", (6.4, 3.8)))
    page = f"""<!doctype html>
<html lang="{"zh-CN" if manuscript.chinese else "en"}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(plain_text(manuscript.title))}</title>
<style>{(ASSETS / "page.css").read_text("utf-8")}{brand_css(brand)}</style>
{with_charts_inline(to_main(manuscript, brand, "dashboard" if args.dashboard else "article"))}
<script>{(ASSETS / "tables.js").read_text("utf-8")}</script>
</html>
"""
    path.write_text(page, "utf-8")
    print(f"Wrote {path}")


run(main)
