"""A table of contents that Word can update, and that has the right page numbers before it does."""

import re
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

import pypdfium2
from common import Problem
from docx.oxml.ns import qn
from docx.shared import Pt
from finishing import is_styled
from stationery import Stationery
from word_styles import border
from wordml import Element, element, field, field_end, field_start, paragraph, parsed, text_run

# With more entries than this, only the first level is listed.
MOST_ENTRIES = 22
PROBE = re.compile(r"<<(\d+)\|([^|]*)\| ?(\w+) ?>>")


def add_contents(blocks: list[Element], stationery: Stationery, render: Callable[[], Path]) -> None:
    place = next((block for block in blocks if is_styled(block, stationery, "TOC Heading")), None)
    if place is None:
        return
    headings = [block for block in blocks if is_styled(block, stationery, "heading 1", "heading 2")]
    levels = 2 if len(headings) <= MOST_ENTRIES else 1
    headings = [each for each in headings if levels == 2 or is_styled(each, stationery, "heading 1")]
    if not headings:
        raise Problem("[TOC] has nothing to list. Give the report sections that start with ##.")
    if is_styled(place.getprevious(), stationery, "Title", "Subtitle") and not stationery.has_cover:
        make_title_page(blocks, place, stationery)

    # The entries stand in their place first, since they move what follows them.
    entries = [to_entry(heading, stationery) for heading in headings]
    entries[0][1:1] = field_start(f'TOC \\o "1-{levels}" \\h \\z \\u')
    entries[-1].append(field_end())
    for entry in reversed(entries):
        place.addnext(entry)
    for entry, (number, page) in zip(entries, find_numbers(headings, stationery, render), strict=True):
        entry.xpath("w:hyperlink/w:r[w:t]")[-1].text = page
        if number:
            entry.find(qn("w:hyperlink")).insert(0, text_run(f"{number} "))


def bookmark_of(heading: Element) -> str:
    return str(heading.xpath("w:bookmarkStart/@w:name")[0])


def to_entry(heading: Element, stationery: Stationery) -> Element:
    title = map(deepcopy, heading.xpath("w:r[w:t] | w:hyperlink/w:r[w:t] | m:oMath"))
    runs = [*title, text_run("\t"), *field(f"PAGEREF {bookmark_of(heading)} \\h", "0")]
    style = stationery.styles.id_of("toc 1" if is_styled(heading, stationery, "heading 1") else "toc 2")
    entry = paragraph(style, element("hyperlink", *runs, anchor=bookmark_of(heading)))
    stop = element("tab", val="right", leader="dot", pos=round(stationery.width * 20))
    entry.pPr.append(element("tabs", stop))
    return entry


def find_numbers(headings: list[Element], stationery: Stationery, render: Callable[[], Path]) -> list[tuple[str, str]]:
    """Each heading's own number, if a template gives it one, and its page's, as they are printed.

    LibreOffice computes references only outside a table of contents, so they go on an extra page for one rendering.
    """
    probes = [paragraph(stationery.styles.id_of("Table Text")) for _ in headings]
    for index, (probe, name) in enumerate(zip(probes, map(bookmark_of, headings), strict=True)):
        number, page = field(f"REF {name} \\r", ""), field(f"PAGEREF {name}", "?")
        probe.extend([text_run(f"<<{index}|"), *number, text_run("|"), *page, text_run(">>")])
        stationery.document.element.body.sectPr.addprevious(probe)
    probes[0].pPr.pageBreakBefore_val = True
    printed = "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(render()))
    for probe in probes:
        probe.getparent().remove(probe)
    found = {int(index): (number.strip(), page) for index, number, page in PROBE.findall(printed)}
    if len(found) != len(headings):
        raise Problem("The pages of the contents could not be found. Remove [TOC], or use another template.")
    return [found[index] for index in range(len(headings))]


def make_title_page(blocks: list[Element], place: Element, stationery: Stationery) -> None:
    """Contents right under the title share the first page with it, and the text starts on the next."""
    blocks[0].pPr.spacing_before = Pt(stationery.height * 0.16)
    if not stationery.brand.template:
        blocks[0].pPr.pStyle.addnext(parsed("pBdr", border("top", 4.5, stationery.brand.highlight, 18)))
    place.pPr.spacing_before = Pt(stationery.height * 0.12)
    place.xpath("following::w:p[1]")[0].get_or_add_pPr().pageBreakBefore_val = True
