"""The labels of numbered paragraphs. Styles have Word's names."""

ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9}
ROMAN |= {"v": 5, "iv": 4, "i": 1}
LATIN = "abcdefghijklmnopqrstuvwxyz"
ALPHABETS = {"Letter": LATIN, "russian": "абвгдежзиклмнопрстуфхцчшщыэюя"}
SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテト",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネ",
    "ganada": "가나다라마바사아자차카타파하",
}
WORDS = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth",
}
COUNTING = ("零一二三四五六七八九", "十百千")
LEGAL = ("零壹贰叁肆伍陆柒捌玖", "拾佰仟")


def numeral(number: int, style: str) -> str:
    """A style that is not known gives the same number in digits."""
    if style == "none":
        return ""
    if not 0 < number < 4000:
        return str(number)
    if style.endswith("Roman"):
        return roman(number).upper() if style.startswith("upper") else roman(number)
    if alphabet := next((letters for name, letters in ALPHABETS.items() if name in style), None):
        rounds, index = divmod(number - 1, len(alphabet))
        letters = alphabet[index] * (rounds + 1)
        return letters.upper() if "upper" in style.lower() else letters
    if style.startswith(("chinese", "japaneseCounting", "taiwaneseCounting", "ideographLegal")):
        return chinese(number, *(LEGAL if "Legal" in style else COUNTING))
    if style == "ordinal":
        return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    series = SERIES.get(style) or WORDS.get(style, "").split()
    return series[number - 1] if number <= len(series) else f"{number:02}" if style == "decimalZero" else str(number)


def roman(number: int) -> str:
    text = ""
    for letters, worth in ROMAN.items():
        times, number = divmod(number, worth)
        text += letters * times
    return text


def chinese(number: int, digits: str, units: str) -> str:
    text = ""
    for place, digit in reversed(list(enumerate(map(int, reversed(str(number)))))):
        if digit:
            text += digits[digit] + (units[place - 1] if place else "")
        elif not text.endswith(digits[0]):
            text += digits[0]
    return text.rstrip(digits[0]).removeprefix("一" if 10 <= number < 20 else "")
