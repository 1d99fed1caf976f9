"""What a number format says about a number: that it is a date, a duration, a code, or has a unit.

A format never rounds here, so that sums of what is shown agree with the workbook's own.
"""

import datetime
import re
from collections.abc import Callable

from .model import Covered, Figure, Value

type Meaning = Callable[[float], Value]

TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|AM/PM|A/P|E[+-]|.', re.IGNORECASE | re.DOTALL)
# The formats that a file names by number alone. Those from 27 to 58 are the dates and times of East Asian locales.
BUILT_IN = {9: "0%", 10: "0%", 46: "[h]:mm:ss"}
BUILT_IN |= dict.fromkeys([*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd")
BUILT_IN |= dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47], "h:mm:ss")
DIGITS = ("0", "#", "?", "general")


def meaning_of(code: str, is_1904: bool) -> Meaning | None:
    tokens = TOKEN.findall(code)
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    lowered = [token.lower() for token in tokens]
    if any(re.fullmatch(r"\[(h+|m+|s+)\]", token) for token in lowered):
        return to_duration
    places = [index for index, token in enumerate(lowered) if token in DIGITS]
    if {"y", "d", "h", "s"} & set(lowered) or (not places and {"m", "e"} & set(lowered)):
        return lambda number: to_moment(number, is_1904)
    # A comma after the last digit shows thousands, so the unit that follows is not that of the number.
    if not places or tokens[places[-1] + 1 : places[-1] + 2] == [","]:
        return None
    pattern = "".join(map(literal, tokens))
    if re.fullmatch(r"[0 -]+", pattern) and pattern.count("0") >= 4 and "." not in tokens:
        return lambda number: to_code(number, pattern.strip())
    before, after = ("".join(map(literal, side)) for side in (tokens[: places[0]], tokens[places[-1] + 1 :]))
    before, after = before.strip("()+-. "), after.rstrip("()+-. ").lstrip(".")
    # A percent sign in quotes is only printed: the number is not a hundredth of what is shown.
    after = after if "%" in tokens or "%" not in after else after.replace("%", " percent")
    after = after if "%" not in tokens or "%" in after else after + "%"
    return (lambda number: to_figure(number, before.replace("%", ""), after)) if before or after else None


def literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*@":
        return ""
    return token[1:-1] if token[0] == '"' else token[-1]


def to_figure(number: float, before: str, after: str) -> Figure:
    figure = Figure(number)
    figure.before, figure.after = before, after
    return figure


def to_code(number: float, pattern: str) -> Value:
    """Such as a postal code, whose leading zeros exist only in its format."""
    digits = f"{number:.0f}".zfill(pattern.count("0"))
    if number % 1 or number < 0 or len(digits) > pattern.count("0"):
        return number
    rest = iter(digits)
    return "".join(next(rest) if mark == "0" else mark for mark in pattern)


def to_duration(days: float) -> Value:
    return datetime.timedelta(milliseconds=round(days * 86_400_000)) if abs(days) < 10**8 else days


def to_moment(days: float, is_1904: bool) -> Value:
    if not 0 <= days < 2_957_000:
        return days
    # Excel counts a 29 February 1900, which never was.
    start = datetime.datetime(1904, 1, 1) if is_1904 else datetime.datetime(1899, 12, 30 if days >= 60 else 31)
    moment = start + datetime.timedelta(milliseconds=round(days * 86_400_000))
    if days < 1:
        return moment.time()
    return moment if moment.time() != datetime.time() else moment.date()


def show(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Figure):
        sign, size = "-" if value < 0 else "", abs(value) * (100 if "%" in value.after else 1)
        gap = " " if value.before[-1:].isalpha() else ""
        return f"{sign}{value.before}{gap}{size:.15g}{value.after}"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # The digits that Excel itself keeps.
        return f"{value:.15g}"
    if isinstance(value, Covered):
        return "↑" if value.is_below else "←"
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)
