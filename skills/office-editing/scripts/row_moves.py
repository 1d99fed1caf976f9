"""Rows put in or taken out, with everything in the workbook that points at the rows below them."""

import re
from typing import NamedTuple

from office_package import Element, remove, select
from sheet_cells import FORMULA, Book, Sheet, area_of, name_of, unquoted

# What is in quotes or brackets is matched too, so that nothing inside it is taken for a cell.
REFERENCE = re.compile(
    r"""(?<![\w.$!\]])(?P<sheet>'(?:[^']|'')+'!|(?:\[\d+\])?[\w.]+(?::[\w.]+)?!)?"""
    r"""(?P<left>\$?[A-Z]{1,3}\$?|\$?(?=\d+:\$?\d))(?P<top>\d+)(?::(?P<right>\$?[A-Z]{0,3}\$?)(?P<bottom>\d+))?(?![\w(!\[])"""
    r"""|"[^"]*"|'(?:[^']|'')+'|\[[^\]]*\]"""
)
FORMULAS = ("f", "formula", "formula1", "formula2", "definedName", "calculatedColumnFormula", "totalsRowFormula")
IS_FORMULA = " or ".join(f"local-name() = '{name}'" for name in FORMULAS)
VML_ROW = re.compile(rb"(<\w+:Row>)(\d+)")


class Move(NamedTuple):
    """The rows below `after` move down by `by`. If that is negative, so many rows below `after` are gone."""

    sheet: str
    after: int
    by: int

    def row(self, number: int) -> int | None:
        if number <= self.after:
            return number
        return number + self.by if number + self.by > self.after else None

    def span(self, top: int, bottom: int, *, grows: bool) -> tuple[int, int] | None:
        if grows and self.by > 0 and bottom == self.after:
            return top, bottom + self.by
        first, last = self.row(top) or self.after + 1, self.row(bottom) or self.after
        return (first, last) if first <= last else None

    def formula(self, text: str, home: str | None, row: int = 0, *, grows: bool = True) -> str:
        """`home` and `row` are where it stands. A range that ends just above new rows takes them in."""

        def moved(found: re.Match[str]) -> str:
            if not found["top"] or (unquoted(found["sheet"][:-1]) if found["sheet"] else home) != self.sheet:
                return found[0]
            top, bottom = int(found["top"]), int(found["bottom"] or found["top"])
            is_column = top < bottom or found["left"].strip("$") == (found["right"] or "?").strip("$")
            # As in a running total, which ends in its own row.
            is_own = home == self.sheet and top <= row <= bottom and not (found["right"] or "").endswith("$")
            span = self.span(top, bottom, grows=grows and is_column and not is_own)
            if not span:
                return f"{found['sheet'] or ''}#REF!"
            end = f":{found['right']}{span[1]}" if found["bottom"] else ""
            return f"{found['sheet'] or ''}{found['left']}{span[0]}{end}"

        return REFERENCE.sub(moved, text)

    def areas(self, text: str, *, grows: bool) -> str:
        """A rule for just the cell above the new rows covers them too."""
        listed = [
            f"{one}:{one}" if grows and self.by > 0 and re.fullmatch(rf"[A-Z]+{self.after}", one) else one
            for one in text.split()
        ]
        moved = (self.formula(one, self.sheet, grows=grows) for one in listed)
        return " ".join(one for one in moved if "#REF!" not in one)


def move_rows(book: Book, move: Move) -> None:
    package, sheet = book.package, book.sheets[move.sheet]
    for other in book.sheets.values():
        if other is sheet or move.sheet.replace("'", "''").encode() in package.read(other.part).replace(b"&amp;", b"&"):
            other.unshare()
            for root in [other.root, *map(package.xml, package.linked(other.part, "table"))]:
                move_formulas(root, move, other.name)
    move_formulas(book.root, move, None)
    for part in package.names:
        if re.fullmatch(r"xl/charts/chart[^/]*\.xml", part):
            move_formulas(package.xml(part), move, None)
        elif re.fullmatch(r"xl/pivotCache/pivotCacheDefinition[^/]*\.xml", part):
            for source in select(package.xml(part), "//x:worksheetSource[@sheet = $name][@ref]", name=move.sheet):
                source.set("ref", move.areas(source.get("ref"), grows=True) or source.get("ref"))
    move_cells(sheet, move)
    for part in [sheet.part, *package.linked(sheet.part, "table", "comments", "threadedComment", "pivotTable")]:
        move_areas(package.xml(part), move)
    for part in package.linked(sheet.part, "drawing"):
        move_drawings(package.xml(part), move)
    for part in package.linked(sheet.part, "vmlDrawing"):
        notes = package.read(part)
        package.write(
            part, VML_ROW.sub(lambda at: at[1] + b"%d" % ((move.row(int(at[2]) + 1) or move.after + 1) - 1), notes)
        )


def move_formulas(root: Element, move: Move, home: str | None) -> None:
    for formula in select(root, f"//*[{IS_FORMULA}][text()]"):
        row = int(formula.getparent().getparent().get("r", 0)) if formula.tag == FORMULA else 0
        formula.text = move.formula(formula.text, home, row)
    for link in select(root, "x:hyperlinks/x:hyperlink[@location]"):
        link.set("location", move.formula(link.get("location"), home))


def move_cells(sheet: Sheet, move: Move) -> None:
    for (number, column), cell in list(sheet.cells()):
        if number > move.after and (moved := move.row(number)):
            cell.set("r", name_of((moved, column)))
    for number, row in sheet.rows.items():
        if not (moved := move.row(number)):
            remove(row)
        elif moved != number:
            row.set("r", str(moved))
    del sheet.rows
    for end in select(sheet.root, "x:rowBreaks/x:brk"):
        end.set("id", str(move.row(int(end.get("id"))) or move.after))


def move_areas(root: Element, move: Move) -> None:
    has_total_above = root.get("totalsRowCount") == "1" and area_of(root.get("ref")).bottom == move.after
    for element in select(root, "//*[@ref or @sqref or local-name() = 'sqref'][not(self::x:selection)]"):
        name = element.tag.rpartition("}")[2]
        key = "sqref" if element.get("sqref") else "ref" if element.get("ref") else None
        is_rule = name != "sqref" or not select(element, "parent::*[local-name() = 'sparkline']")
        grows = name in ("table", "autoFilter", "sortState", "dimension") or (key != "ref" and is_rule)
        moved = move.areas(element.get(key) if key else element.text, grows=grows and not has_total_above)
        if moved and key:
            element.set(key, moved)
        elif moved:
            element.text = moved
        elif name != "dimension":
            drop(element if key else element.getparent())


def drop(element: Element) -> None:
    """With the lists that it leaves empty, which Excel would call damage."""
    parent = element.getparent()
    remove(element)
    name = parent.tag.rpartition("}")[2]
    if parent.get("count"):
        parent.set("count", str(len(parent)))
    if name == "sparklines" and not len(parent):
        drop(parent.getparent())
    elif not len(parent) and name != "commentList" and parent.getparent() is not None:
        drop(parent)


def move_drawings(root: Element, move: Move) -> None:
    """Each keeps its size."""
    for anchor in select(root, "//*[xdr:from][not(@editAs = 'absolute')]"):
        rows = select(anchor, "xdr:from/xdr:row | xdr:to/xdr:row")
        top = int(rows[0].text) + 1
        distance = (move.row(top) or move.after + 1) - top
        for row in rows:
            row.text = str(int(row.text) + distance)
