"""What pandoc leaves undone: fields that Word can renumber, the look of tables and lists, and what stays together."""

import re
from itertools import groupby

from columns import fit_columns
from common import width_of
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.oxml.ns import qn
from docx.shared import Pt
from stationery import Stationery
from text_size import with_minus
from word_styles import METRIC_SIZE
from wordml import VALUE, Element, element, field, replace_with, text_of, text_run

# A table with no more rows than this is not broken over pages.
SHORT_TABLE = 10
KEPT_IN_LISTS = ("Code", "Figure", "Figure Remark", "caption")


def finish(blocks: list[Element], footnotes: Element, stationery: Stationery, chinese: bool) -> None:
    styles = stationery.styles
    captions = {number_caption(block, stationery) for block in blocks if is_styled(block, stationery, "caption")}
    for block in [*blocks, footnotes]:
        for link in list(block.iter(qn("w:hyperlink"))):
            if anchor := link.get(qn("w:anchor")):
                link_inside(link, anchor in captions)
        drop_alignment_marks(block)
        mend_overbars(block)
        set_minus_signs(block, stationery)
    keep_ends_of_lists(blocks)
    for block in blocks:
        if block.tag == qn("w:tbl"):
            finish_table(block, stationery)
        elif block.tag == qn("w:p"):
            finish_paragraph(block, stationery)
    if chinese:
        set_language(styles.root)
        for title in stationery.document.element.iter(qn("w:p")):
            if is_styled(title, stationery, "Title"):
                break_title(title, stationery)
        # Quotation marks and dashes are in both scripts, and would get their narrow Latin forms.
        for run in (run for block in [*blocks, footnotes] for run in block.iter(qn("w:r"))):
            if set(text_of(run)) & set("“”‘’…—·"):
                run.get_or_add_rPr().get_or_add_rFonts().set(qn("w:hint"), "eastAsia")


def is_styled(block: Element | None, stationery: Stationery, *names: str) -> bool:
    ids = [stationery.styles.id_of(name) for name in names]
    return block is not None and block.tag == qn("w:p") and block.style in ids


def number_caption(caption: Element, stationery: Stationery) -> str:
    """Returns the name of the bookmark around "Figure 2"."""
    style = stationery.styles.id_of("Caption Number")
    first, *others = caption.xpath(f"w:r[w:rPr/w:rStyle/@w:val='{style}']")
    label, number = "".join(map(text_of, [first, *others])).split()
    runs = [text_run(f"{label}\u00a0"), *field(f"SEQ {label} \\* ARABIC", number)]
    for run in runs:
        run.style = style
    replace_with(first, runs)
    for other in others:
        caption.remove(other)
    caption.get_or_add_pPr().keepNext_val = True
    return str(caption.xpath("w:bookmarkStart/@w:name")[0])


def link_inside(link: Element, to_caption: bool) -> None:
    if to_caption:
        replace_with(link, field(f"REF {link.get(qn('w:anchor'))} \\h \\* MERGEFORMAT", text_of(link)))
        return
    for style in list(link.iter(qn("w:rStyle"))):
        style.getparent().remove(style)


def drop_alignment_marks(block: Element) -> None:
    """Word lines up equations at each &, but LibreOffice prints it."""
    for row in block.iterfind(f".//{qn('m:eqArr')}/{qn('m:e')}"):
        for run in row.findall(qn("m:r")):
            if text_of(run) == "&":
                row.remove(run)


def mend_overbars(block: Element) -> None:
    """LibreOffice knows only the combining form of the bar, and would draw a mean with an acute accent."""
    for sign in block.iterfind(f".//{qn('m:accPr')}/{qn('m:chr')}"):
        if sign.get(qn("m:val")) in ("\u203e", "\u00af"):
            sign.set(qn("m:val"), "\u0305")


def set_minus_signs(block: Element, stationery: Stationery) -> None:
    code = stationery.styles.aliases.get("Code Text")
    for paragraph in block.iter(qn("w:p")):
        before = " "
        for text in paragraph.iter(qn("w:t")):
            if text.text and (code is None or text.getparent().style != code):
                text.text = with_minus(before + text.text)[1:]
            before = (text.text or before)[-1]


def keep_ends_of_lists(blocks: list[Element]) -> None:
    """So that no short item stands alone at the foot or the head of a page."""
    for is_list, group in groupby(blocks, lambda block: block.find(f"{qn('w:pPr')}/{qn('w:numPr')}") is not None):
        *items, _ = group
        for item in items[:1] + items[-1:] if is_list else ():
            item.pPr.keepNext_val = width_of(text_of(item)) < 200 or None


def finish_paragraph(paragraph: Element, stationery: Stationery) -> None:
    styles, following = stationery.styles, paragraph.getnext()
    if paragraph.xpath("w:pPr/w:numPr") and not is_styled(paragraph, stationery, *KEPT_IN_LISTS):
        finish_item(paragraph, stationery)
    elif paragraph.xpath("m:oMathPara"):
        paragraph.style = styles.id_of("Formula")
    elif is_styled(paragraph, stationery, "Bibliography"):
        paragraph.xpath("w:bookmarkEnd")[0].addnext(text_run("\t"))
    elif is_styled(paragraph, stationery, "Figure") and is_styled(following, stationery, "Figure Remark"):
        paragraph.pPr.keepNext_val = True
        paragraph.pPr.spacing_after = Pt(0)
    if text_of(paragraph).endswith((":", "：")):
        paragraph.get_or_add_pPr().keepNext_val = True


def finish_item(item: Element, stationery: Stationery) -> None:
    styles, following = stationery.styles, item.getnext()
    item.style = styles.id_of("List Paragraph")
    number = item.pPr.numPr
    bullets = styles.find("List Bullet")
    if bullets is not None and bullets.xpath("w:pPr/w:numPr") and number.numId.val in stationery.bullet_lists:
        item.style = styles.id_of("List Bullet")
        if number.ilvl.val == 0:
            item.pPr.remove(number)
    if following.tag == qn("w:p") and not following.xpath("w:pPr/w:numPr"):
        item.pPr.spacing_after = Pt(8)


def finish_table(table: Element, stationery: Stationery) -> None:
    styles, rows, following = stationery.styles, table.tr_lst, table.getnext()
    has_remark = is_styled(following, stationery, "Figure Remark")
    # One in a list is indented, but no narrower.
    for indent in table.tblPr.findall(qn("w:tblInd")):
        table.tblPr.remove(indent)
    # Centred, it is flush with the text in every version of Word. Otherwise older files hang it into the margin.
    table.tblPr.alignment = WD_TABLE_ALIGNMENT.CENTER
    shares = [int(column.get(qn("w:w"))) for column in table.tblGrid]
    if table.tblStyle_val == styles.aliases.get("Metrics"):
        widths = [Pt(stationery.width / len(shares))] * len(shares)
    else:
        widths = [Pt(points) for points in fit_columns(table, shares, stationery)]
    for column, width in zip(table.tblGrid, widths, strict=True):
        column.w = width
    for index, row in enumerate(rows):
        row.get_or_add_trPr().insert(0, element("cantSplit"))
        left = len(rows) - 1 - index
        stays = has_remark if left == 0 else len(rows) <= SHORT_TABLE or index < 3 or left < 3
        for cell, width in zip(row.tc_lst, widths, strict=True):
            cell.width = width
            for paragraph in cell.p_lst:
                if not is_styled(paragraph, stationery, "Metric", "Metric Label"):
                    paragraph.style = styles.id_of("Table Text")
                paragraph.pPr.keepNext_val = stays
    shrink_metrics(table, stationery)
    # A table has no space of its own around it.
    if is_styled(following, stationery, "Body Text", "caption") or following.find(f".//{qn('w:numPr')}") is not None:
        following.get_or_add_pPr().spacing_before = Pt(14)
    if table.tblStyle_val == styles.aliases.get("Report Table") and styles.find("Report Table") is None:
        table.tblPr.find(qn("w:tblLook")).attrib.update({qn("w:noVBand"): "1", VALUE: "0420"})


def break_title(title: Element, stationery: Stationery) -> None:
    """Chinese may wrap inside any word, so a title of two lines is better broken at its comma."""
    sizes = title.xpath("w:r/w:rPr/w:sz/@w:val") or stationery.styles.root.xpath(
        f"w:style[@w:styleId='{title.style}']/w:rPr/w:sz/@w:val"
    )
    runs = [run for run in title.r_lst if text_of(run)]
    letters = stationery.width / (int(sizes[0]) / 4) if sizes else 0
    halves = re.split("(?<=[，：])", runs[0].text, maxsplit=1) if len(runs) == 1 else []
    if len(halves) == 2 and max(map(width_of, halves)) <= letters < width_of(text_of(title)):
        runs[0].text = "\n".join(halves)


def shrink_metrics(table: Element, stationery: Stationery) -> None:
    """All alike, until the longest fits on one line."""
    figures = [each for each in table.iter(qn("w:p")) if is_styled(each, stationery, "Metric")]
    if figures:
        room, letters = stationery.width / len(figures) - 24, max(width_of(text_of(each)) for each in figures)
        size = max(11, int(room / (0.58 * letters + 0.6)))
        for run in (run for each in figures for run in each.r_lst if size < METRIC_SIZE):
            run.get_or_add_rPr().sz_val = Pt(size)


def set_language(styles: Element) -> None:
    """It decides where Word may break a line, and which of a theme's fonts it takes."""
    for language in styles.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:eastAsia"), "zh-CN")
