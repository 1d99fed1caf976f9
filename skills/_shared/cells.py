"""Gives a column its type, from all of its cells together."""

import datetime
import math
import re
import unicodedata
from functools import lru_cache

import pandas as pd

from common import Problem

MISSING = {"", "(merged)", "-", "--", "–", "—", "n/a", "null", "nan"}
# In a column of text these are values: NA is Namibia, or North America.
MISSING_NUMBER = {"na", "none", "n.a.", ".", "?"}
CURRENCY = re.compile(r"US\$|R\$|[$€£¥₹₩元]|(?<![A-Z])(?:USD|EUR|GBP|CHF|CNY|RMB|JPY|CAD|AUD|INR)(?![A-Z])")
SPELLINGS = {
    ".": re.compile(r"(\d+|[1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|(?=\.\d))(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}([. ']\d{3})+|(?=,\d))(,\d+)?([eE][-+]?\d+)?"),
}
# As Excel and LibreOffice write them in any language: #DIV/0!, #WERT!, #¡VALOR!, Err:502, or #### for a narrow column.
ERROR = re.compile(r"#[¡¿]?[^\W\d_a-z][^\sa-z!?]{1,14}[!?]|#(N/[ABD]|NV|Н/Д|N/B|I/T|YOK|GETTING_DATA|ERROR)|#{3,}|Err:\d{3}")
CODE = re.compile(r"0\d+|\d{16,}")
SHORT_DATE = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:,? .*)?")
CLEAR_DATE = re.compile(r"\d{4}([./-])\d\d?\1\d\d?([ T].*)?|(\d\d?[ -][A-Z][a-z]{2,8}\.?|[A-Z][a-z]{2,8}\.? \d\d?),?[ -]\d{2,4}( .*)?", re.I)


def tidy(cell):
    if not isinstance(cell, str):
        return cell
    text = cell if cell.isascii() else re.sub(r"[\u200b\ufeff]", "", unicodedata.normalize("NFC", cell))
    text = text.replace("\0", "").strip()
    text = text[2:-1] if len(text) > 2 and text.startswith('="') and text.endswith('"') else text
    # Excel's format for accounts shows zero as "$ -".
    is_dash = "-" in text and len(text) < 40 and CURRENCY.sub("", text).strip() == "-"
    return None if is_dash or text.lower() in MISSING else text


def is_error(cell):
    return isinstance(cell, str) and cell[:1] in "#E" and bool(ERROR.fullmatch(cell))


@lru_cache(2**18)
def to_number(cell, decimal):
    if not isinstance(cell, str):
        return cell if isinstance(cell, (int, float)) else None
    if cell.isascii() and cell.isdigit() and len(cell) < 16:
        return float(cell)
    # Raised digits and fractions would turn into ordinary digits: 10⁵ is not 105.
    if not cell.isascii() and any(unicodedata.category(character) == "No" for character in cell):
        return None
    text = CURRENCY.sub("", unicodedata.normalize("NFKC", cell)).replace("−", "-").replace("’", "'").strip(" '")
    # In 12.- and 12,– the dash stands for no cents, and is no minus.
    text = re.sub(r"(?<=\d[.,])[-–—]{1,2}$", "00", text)
    negative = re.fullmatch(r"\((.*)\)|[-–](.*)|(.*)-", text)
    text = (negative[negative.lastindex] if negative else text.removeprefix("+")).strip()
    digits = text.removesuffix("%").strip()
    if not SPELLINGS[decimal].fullmatch(digits):
        return None
    value = float(re.sub(rf"[^\deE+\-{decimal}]", "", digits).replace(",", "."))
    if math.isinf(value):
        return None
    return (-value if negative else value) / (100 if text.endswith("%") else 1)


def date_text(cell):
    return re.sub(r"^(\d{4})年(\d\d?)月(\d\d?)日", r"\1-\2-\3", str(cell))


def is_date(cell):
    if not isinstance(cell, str):
        return isinstance(cell, datetime.date)
    text = date_text(cell)
    return bool(SHORT_DATE.fullmatch(text) or CLEAR_DATE.fullmatch(text))


def is_number(cell):
    return to_number(cell, ".") is not None or to_number(cell, ",") is not None


def numeric_cells(cells):
    """The cells that hold a value, if all of those are numbers."""
    filled = {line: cell for line, cell in cells.items() if cell is not None and str(cell).lower() not in MISSING_NUMBER}
    is_code = any(isinstance(cell, str) and CODE.fullmatch(cell) for cell in filled.values())
    return filled if not is_code and all(map(is_number, set(filled.values()))) else {}


def marks_that_fit(numbers):
    return {mark for mark in SPELLINGS if all(to_number(cell, mark) is not None for cell in set(numbers.values()))}


def type_columns(columns, decimal, dates, separator, notes):
    """`columns` maps each name to its cells by line."""
    numeric = {name: numeric_cells(cells) for name, cells in columns.items()}
    fitting = {name: marks_that_fit(numbers) for name, numbers in numeric.items()}
    proven = {mark for marks in fitting.values() if len(marks) == 1 for mark in marks}
    typed = {}
    for name, cells in columns.items():
        filled = {line: cell for line, cell in cells.items() if cell is not None}
        if numeric[name]:
            mark = choose_mark(name, numeric[name], fitting[name], {decimal} if decimal else proven or mark_by_size(name, numeric[name], notes), separator)
            typed[name] = read_numbers(name, cells, mark, notes)
        elif filled and all(map(is_date, set(filled.values()))):
            typed[name] = read_dates(name, cells, dates)
        else:
            strays = [(line, cell) for line, cell in filled.items() if not is_number(cell)]
            if strays and len(strays) <= len(filled) / 2:
                notes.append(f'"{name}" stays text, because line {strays[0][0]} has "{strays[0][1]}", which is no number.')
            typed[name] = pd.Series([cell if cell is None else str(cell) for cell in cells.values()], dtype="str")
    return typed


def mark_by_size(name, numbers, notes):
    """In a workbook's column of whole numbers, a stray text such as "59,551" is whole too, if that fits their range."""
    stored = [cell for cell in numbers.values() if not isinstance(cell, str)]
    unclear = {line: cell for line, cell in numbers.items() if to_number(cell, ".") != to_number(cell, ",")}
    if not unclear or len(stored) < 4 * len(unclear) or any(cell % 1 for cell in stored):
        return set()
    low, high = min(map(abs, stored)) / 2, max(map(abs, stored)) * 2
    marks = {mark for mark in SPELLINGS if all(low <= abs(to_number(cell, mark) or 0) <= high for cell in unclear.values())}
    line, cell = next(iter(unclear.items()))
    if len(marks) != 1 or (value := to_number(cell, min(marks))) is None or value % 1:
        return set()
    notes.append(f'"{cell}" on line {line} of "{name}" is text, read as {value:.12g} like the numbers around it.')
    return marks


def choose_mark(name, numbers, fitting, hinted, separator):
    if not fitting:
        point, comma = (next(line for line, cell in numbers.items() if to_number(cell, mark) is None) for mark in ",.")
        raise Problem(
            f'"{name}" mixes decimal marks: "{numbers[point]}" on line {point}, "{numbers[comma]}" on line {comma}. '
            "Mend one of them in a copy of the file."
        )
    for marks in (fitting, hinted):
        if len(marks) == 1:
            return min(marks)
    for line, cell in numbers.items():
        # Where commas separate the cells, a point is a decimal point.
        if to_number(cell, ".") != to_number(cell, ",") and not (separator == "," and "." in cell):
            raise Problem(
                f'Ambiguous: "{cell}" on line {line} of "{name}" may be {to_number(cell, "."):g} or '
                f'{to_number(cell, ","):g}. Give the decimal mark: --decimal . or --decimal ,'
            )
    return "."


def read_numbers(name, cells, mark, notes):
    currencies = sorted({sign for cell in cells.values() for sign in CURRENCY.findall(str(cell))})
    if len(currencies) > 1:
        notes.append(f'"{name}" stays text, because it mixes {" and ".join(currencies)}. Convert it before adding it up.')
        return pd.Series(list(cells.values()), dtype="str")
    if len({"%" in str(cell) for cell in cells.values() if isinstance(cell, str) and to_number(cell, mark)}) > 1:
        notes.append(f'"{name}" stays text, because it mixes percentages and plain numbers. Convert it before adding it up.')
        return pd.Series(list(cells.values()), dtype="str")
    values = pd.Series([to_number(cell, mark) for cell in cells.values()], dtype="float64")
    if re.search(r"(?i)\b(date|day|datum)\b|日期", name) and values.dropna().between(20_000, 60_000).all():
        notes.append(f'"{name}" may hold Excel\'s day numbers. If so, use pd.to_datetime(…, unit="D", origin="1899-12-30").')
    return values.astype("int64") if ((values % 1 == 0) & (values.abs() < 2**53)).all() else values


def read_dates(name, cells, order):
    short = {line: found for line, cell in cells.items() if (found := SHORT_DATE.fullmatch(str(cell)))}
    orders = {"dmy" for found in short.values() if int(found[1]) > 12 or found[2] == "."}
    orders |= {"mdy" for found in short.values() if int(found[3]) > 12}
    unclear = [line for line, found in short.items() if int(found[1]) != int(found[3])]
    if not order and unclear and len(orders) != 1:
        raise Problem(
            f'Ambiguous: "{cells[unclear[0]]}" on line {unclear[0]} of "{name}" may have the day or the month first. '
            "Give --dates dmy or --dates mdy."
        )
    day_first = (order or min(orders, default="mdy")) == "dmy"
    known = {None: pd.NaT}
    for line, cell in cells.items():
        if cell in known:
            continue
        try:
            if isinstance(cell, datetime.date):
                known[cell] = pd.Timestamp(cell).tz_localize(None)
                continue
            if line in short and int(short[line][3 if day_first else 1]) > 12:
                raise ValueError
            known[cell] = pd.to_datetime(date_text(cell), dayfirst=day_first and line in short).tz_localize(None)
        except ValueError:
            raise Problem(f'"{cell}" on line {line} of "{name}" is no date. Mend it in a copy of the file.') from None
    return pd.Series(pd.to_datetime([known[cell] for cell in cells.values()]))
