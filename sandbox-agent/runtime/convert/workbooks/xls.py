"""Opens an .xls. It needs no LibreOffice, since such a file always holds the results of its formulas."""

import io
from collections.abc import Iterator

import xlrd
from reading import ENCRYPTED, Unreadable

from .model import Area, Book, CellError, Remark, Row, Sheet, Value
from .number_formats import BUILT_IN, meaning_of
from .package import Style


def open_xls(path: str) -> Book:
    try:
        book = xlrd.open_workbook(path, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable(ENCRYPTED) from None
        raise
    styles = []
    for style in book.xf_list:
        own = book.format_map.get(style.format_key)
        code = BUILT_IN.get(style.format_key) or (style.format_key > 49 and own and own.format_str) or ""
        font = book.font_list[style.font_index]
        styles.append(Style(meaning_of(code, book.datemode == 1), font.weight >= 700, bool(font.struck_out)))
    sheets: list[Sheet] = [XlsSheet(sheet, styles) for sheet in book.sheets()]
    shown = (name for name in book.name_obj_list if not (name.builtin or name.hidden))
    names = {name.name: name.result.text for name in shown if getattr(name, "result", None)}
    note = 'Of this old format, formulas, charts and pictures are not listed. To see the pages, set page="all".'
    return Book(sheets, names, [note])


class XlsSheet(Sheet):
    def __init__(self, sheet: xlrd.sheet.Sheet, styles: list[Style]) -> None:
        self.sheet, self.styles = sheet, styles
        self.name, self.is_hidden = sheet.name, sheet.visibility != 0
        self.extent = Area(1, 0, sheet.nrows, sheet.ncols - 1) if sheet.nrows and sheet.ncols else None

    def stored_rows(self) -> Iterator[Row]:
        for index, cells in enumerate(self.sheet.get_rows()):
            values = [self.value(cell) for cell in cells]
            while values and values[-1] is None:
                values.pop()
            filled = [(cell, self.styles[cell.xf_index]) for cell in cells if cell.value != ""]
            yield Row(
                index + 1,
                values,
                is_hidden=bool(getattr(self.sheet.rowinfo_map.get(index), "hidden", False)),
                is_bold=any(style.is_bold and cell.ctype != xlrd.XL_CELL_TEXT for cell, style in filled),
                is_struck=any(style.is_struck for _, style in filled),
            )

    def value(self, cell: xlrd.sheet.Cell) -> Value:
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            meaning = self.styles[cell.xf_index].meaning
            return meaning(cell.value) if meaning else float(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return CellError(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else str(cell.value) or None

    def merges(self) -> list[Area]:
        return [Area(top + 1, left, bottom, right - 1) for top, bottom, left, right in self.sheet.merged_cells]

    def hidden_columns(self) -> list[range]:
        return [range(index, index + 1) for index, column in sorted(self.sheet.colinfo_map.items()) if column.hidden]

    def remarks(self) -> list[Remark]:
        notes = {Area(row + 1, left, row + 1, left): note for (row, left), note in self.sheet.cell_note_map.items()}
        return [Remark(at.top, f"Comment on {at}: {' '.join(note.text.split())}", True) for at, note in notes.items()]
