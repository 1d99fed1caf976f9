"""From a value in the JSON to what a cell holds."""

import copy
import re
from datetime import datetime

from common import Problem
from office_package import Element, make, select
from openpyxl.formula.tokenizer import Tokenizer, TokenizerError
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel
from sheet_cells import Book

# A file spells the functions that came after Excel 2007 with a prefix. Without it, Excel shows #NAME?.
NEWER = re.compile(
    r"(?:CONCAT|TEXTJOIN|TEXTBEFORE|TEXTAFTER|IFS|IFNA|SWITCH|XOR|MAXIFS|MINIFS|XLOOKUP|XMATCH|DAYS|ISOWEEKNUM|ISFORMULA"
    r"|NUMBERVALUE|UNICHAR|UNICODE|FORMULATEXT|RRI|PDURATION|(?!NETWORKDAYS|WORKDAY|ERROR|ISO\.)[A-Z]+\.[A-Z0-9.]+)\("
)
SPILLING = re.compile(r"(?:FILTER|SORT|SORTBY|UNIQUE|SEQUENCE|TEXTSPLIT|[HV]STACK|TAKE|DROP|TOCOL|TOROW|LET|LAMBDA)\(")
DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
NUMBER = re.compile(r"[-+−]?[$€£¥]? ?(?:0|[1-9][\d,. ]{0,17})(?:[.,]\d{1,15})? ?[%€]?")
FIRST_CUSTOM_FORMAT = 164
# Those of East Asian dates differ by language, so openpyxl does not list them.
EAST_ASIAN_DATES = (*range(27, 37), *range(50, 59))


def to_formula(typed: str) -> str:
    try:
        tokens = Tokenizer(typed).items
    except (TokenizerError, IndexError):
        tokens = []
    depth = sum({"OPEN": 1, "CLOSE": -1}.get(token.subtype, 0) for token in tokens)
    if (
        not tokens
        or depth
        or tokens[-1].type == "OPERATOR-INFIX"
        or (";" in [t.value for t in tokens] and "{" not in typed)
    ):
        raise Problem(f"{typed} is not a formula. Close its brackets and quotes, and put commas between arguments.")
    for token in (token for token in tokens if token.type == "FUNC"):
        token.value = token.value if token.value.startswith("_") else token.value.upper()
        if SPILLING.fullmatch(token.value):
            raise Problem(f"{token.value[:-1]} cannot be written here. Use SUMIFS, INDEX or a helper column.")
        if NEWER.fullmatch(token.value):
            token.value = f"_xlfn.{token.value}"
    return "".join(token.value for token in tokens)


class Formats:
    def __init__(self, book: Book) -> None:
        parts = book.package.linked(book.package.main, "styles")
        self.root = book.package.xml(parts[0]) if parts else make("x:styleSheet")
        is_1904 = select(book.root, "x:workbookPr[@date1904 = '1' or @date1904 = 'true']")
        self.epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        self.made: dict[tuple[str, str], str] = {}

    def codes(self) -> dict[int, str]:
        own = {int(one.get("numFmtId")): one.get("formatCode") for one in select(self.root, "x:numFmts/x:numFmt")}
        return {**dict.fromkeys(EAST_ASIAN_DATES, "yyyy/m/d"), **BUILTIN_FORMATS, **own}

    def code_of(self, style: str) -> str:
        keys = select(self.root, "x:cellXfs/x:xf[$at]/@numFmtId", at=int(style) + 1)
        return self.codes().get(int(keys[0]), "General") if keys else "General"

    def to_value(self, cell: Element, text: str, held: object) -> str | float:
        """Text that was meant as a number would drop out of every sum, with no error."""
        if not (DATE.fullmatch(text) or NUMBER.fullmatch(text)) or (code := self.code_of(cell.get("s", "0"))) == "@":
            return text
        if not DATE.fullmatch(text):
            if isinstance(held, float) or code != "General":
                raise Problem(
                    f'"{text}" is text, but the cell is for numbers. Give a number (0.12 for 12%), or start with \'.'
                )
            return text
        if isinstance(held, str) and DATE.fullmatch(held):
            return text
        if not is_date_format(code):
            self.apply(cell, "yyyy-mm-dd hh:mm" if ":" in text else "yyyy-mm-dd")
        return float(to_excel(datetime.fromisoformat(text), self.epoch))

    def apply(self, cell: Element, code: str) -> None:
        """The rest of the cell's look stays."""
        key = cell.get("s", "0"), code
        if key not in self.made:
            if not (lists := select(self.root, "x:cellXfs")):
                raise Problem("The workbook has no styles, so it takes no number format.")
            style = copy.deepcopy(lists[0][int(key[0])])
            style.attrib.update({"numFmtId": str(self.number_of(code)), "applyNumberFormat": "1"})
            self.made[key] = str(len(lists[0]))
            lists[0].append(style)
            lists[0].set("count", str(len(lists[0])))
        cell.set("s", self.made[key])

    def number_of(self, code: str) -> int:
        codes = self.codes()
        if known := [number for number, other in codes.items() if other == code and number not in EAST_ASIAN_DATES]:
            return known[0]
        if not select(self.root, "x:numFmts"):
            self.root.insert(0, make("x:numFmts"))
        [listed], number = select(self.root, "x:numFmts"), max(FIRST_CUSTOM_FORMAT, max(codes) + 1)
        listed.append(make("x:numFmt", {"numFmtId": number, "formatCode": code}))
        listed.set("count", str(len(listed)))
        return number
