"""The widths of a table's columns, such that no word, date or figure is broken over two lines."""

from common import Problem
from docx.oxml.ns import qn
from docx.shared import Pt
from stationery import Stationery
from text_size import PIECE, Font
from typeset import CELL_PADDING
from wordml import Element, text_of

# The first is that of the style Table Text.
SIZES = (9.5, 9, 8.5, 8)
# In letters. What is longer, such as an address, may break.
LONGEST_WORD = 24


def fit_columns(table: Element, shares: list[int], stationery: Stationery) -> list[float]:
    """In points, and as near to the shares as the words allow. Makes the text smaller where it must."""
    columns = list(zip(*(row.tc_lst for row in table.tr_lst), strict=True))
    needs = [(widest_word(cells, stationery.brand.body_font), widest_picture(cells)) for cells in columns]
    for size in SIZES:
        least = [max(word * size, picture) + CELL_PADDING + 1 for word, picture in needs]
        if sum(least) <= stationery.width:
            break
    else:
        raise Problem(
            f'The table that starts with "{text_of(columns[0][0])}" is too wide for the page, with its {len(columns)} '
            "columns. Split it, swap its rows and columns, or shorten its figures and headings."
        )
    for run in table.iter(qn("w:r")) if size < SIZES[0] else ():
        run.get_or_add_rPr().sz_val = Pt(size)
    return share_out(stationery.width, shares, least)


def widest_word(cells: tuple[Element, ...], family: str) -> float:
    """At a size of one point."""
    widest = 0.0
    for row, cell in enumerate(cells):
        for run in cell.iter(qn("w:r")):
            font = Font(family, 1, bold=row == 0 or run.find(f".//{qn('w:b')}") is not None)
            words = (word.rstrip() for word in PIECE.findall(run.text))
            widest = max([widest, *(font.width(word) for word in words if len(word) <= LONGEST_WORD)])
    return widest


def widest_picture(cells: tuple[Element, ...]) -> float:
    sizes = (int(extent.get("cx")) for cell in cells for extent in cell.iter(qn("wp:extent")))
    return max(sizes, default=0) / Pt(1)


def share_out(room: float, shares: list[int], least: list[float]) -> list[float]:
    widths, left = list(least), sum(shares)
    # Those that need most for their share come first, and the others part what they leave.
    for index in sorted(range(len(shares)), key=lambda index: shares[index] / least[index]):
        widths[index] = max(least[index], room * shares[index] / left)
        room, left = room - widths[index], left - shares[index]
    return widths
