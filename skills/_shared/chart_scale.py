"""The range of a value axis, and how a number is written: once for a picture, once in Office's code for the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

# The divisor, its name, and Office's code. Office divides only by thousands, so 万 and 亿 move the point by hand.
SHORT = ((10**9, "bn", ""), (10**6, "M", ""), (10**3, "k", ""))
SHORT_CHINESE = ((10**8, "亿", r"0\.00,,"), (10**4, "万", r"0\.0,"))


@dataclass(frozen=True)
class Numbers:
    decimals: int = 0
    suffix: str = ""
    divisor: int = 1
    fixed_code: str = ""
    grouped: bool = True

    def text(self, value: float, signed: bool = False) -> str:
        if not value and self.divisor > 1:
            return "0"
        # Office rounds a half up, and Python to the even digit.
        size = (Decimal(f"{abs(value):.15g}") / self.divisor).scaleb(self.decimals).to_integral_value(ROUND_HALF_UP)
        digits = f"{size.scaleb(-self.decimals):{',' * self.grouped}.{self.decimals}f}"
        return ("−" if value < 0 else "+" if signed and value else "") + digits + self.suffix

    @property
    def code(self) -> str:
        digits = ("#,##0" if self.grouped else "0") + ("." + "0" * self.decimals if self.decimals else "")
        code = self.fixed_code or digits + "," * round(math.log10(self.divisor) / 3)
        code += f'"{self.suffix}"' if self.suffix else ""
        return f'{code};"−"{code}' + ";0" * (self.divisor > 1)


def decimals_needed(values: Sequence[float], most: int) -> int:
    exact = (count for count in range(most) if all(math.isclose(round(value, count), value) for value in values))
    return next(exact, most)


def numbers_for(values: Sequence[float], unit: str, decimals: int | None, chinese: bool) -> Numbers:
    sizes = [abs(value) for value in values if value] or [1.0]
    numbers = Numbers(suffix="%" if unit == "%" else "")
    if max(sizes) >= 10**5 and decimals is None:
        for divisor, name, code in SHORT_CHINESE if chinese else SHORT:
            if max(sizes) >= divisor and min(sizes) >= divisor / 20:
                if code:
                    return Numbers(code.count("0") - 1, name, divisor, code, grouped=False)
                numbers, sizes = Numbers(0, name, divisor), [size / divisor for size in sizes]
                break
    if decimals is None:
        # Three digits of the largest, and more where the smallest would otherwise read as nothing.
        most = max(0, 2 - math.floor(math.log10(max(sizes))))
        decimals = decimals_needed(sizes, min(max(most, -math.floor(math.log10(min(sizes)))), most + 1))
    return replace(numbers, decimals=decimals)


@dataclass(frozen=True)
class Scale:
    low: float
    step: float
    count: int
    numbers: Numbers

    @property
    def high(self) -> float:
        return self.low + self.step * self.count

    @property
    def ticks(self) -> list[float]:
        exact = (self.low + index * self.step for index in range(self.count + 1))
        return [tick if abs(tick) > self.step / 1e6 else 0 for tick in exact]

    def share(self, value: float) -> float:
        return (value - self.low) / (self.step * self.count)


def scale_for(low: float, high: float, numbers: Numbers, most: int, exactly: bool = False) -> Scale:
    """At most that many round steps. A second axis takes exactly as many as the first, so that they share the grid."""
    if math.isclose(low, high):
        low, high = min(low, 0), max(high, 0) if high else 1
    power = math.floor(math.log10((high - low) / most))
    for step in (factor * 10.0**exponent for exponent in range(power, power + 3) for factor in (1, 2, 2.5, 5)):
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if last - first <= most:
            break
    if numbers.suffix == "k" and max(-first, last) * step >= 10**6:
        numbers = Numbers(0, "M", 10**6)
    if not numbers.fixed_code:
        numbers = replace(numbers, decimals=decimals_needed([step / numbers.divisor], 12))
    elif not math.isclose(round(step / numbers.divisor, numbers.decimals), step / numbers.divisor):
        numbers = Numbers(decimals_needed([step], 12))
    return Scale(first * step, step, most if exactly else last - first, numbers)
