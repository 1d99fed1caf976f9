"""What a row's words and formulas say about whether it sums up other rows."""

import re
import unicodedata
from functools import lru_cache

from table_grid import column_number


def words(spaced: str, unspaced: str) -> re.Pattern[str]:
    """The second are those of languages that leave no space between words."""
    return re.compile(rf"(?<![^\W\d_])(?:{spaced})(?![^\W\d_])|{unspaced}")


TOTAL = words(
    r"(?:grand |sub[- ]?|sous[- ])?tota(?:ls?|le|les|li|ux|al|lt)(?: g[eé]n[eé]ral| geral| generale| complessivo)?"
    r"|(?:zwischen|gesamt|end|jahres|monats|teil)?summe|(?:ins)?gesamt(?:ergebnis|betrag)?|eindtotaal"
    r"|sum|summa|somma|somme|soma|suma|i alt|yhteensä|razem|ogółem|celkem|mezisoučet|spolu|összesen|ukupno|skupaj"
    r"|(?:genel |ara )?toplam|итого?|всего|разом|всього|общо|σύνολο|jumlah|tổng(?: cộng)?|(?:ال)?مجموع|(?:ال)?إجمالي"
    r'|סה"כ|סה״כ|कुल',
    r"[合总總小共累総][计計]|总和|總和|汇总|彙總|总额|總額|集計|[합소총]계|รวม(?:ทั้งหมด|ทั้งสิ้น)?",
)
STATISTIC = words(
    r"average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|std\.? ?dev|durchschnitt|mittelwert|anzahl|moyenne"
    r"|promedio|m[eé]dia|gemiddelde?|średnia|среднее",
    r"平均[值数値]?|均值|中位数|最[大小][值値]|计数|평균",
)
#: Rows that often repeat what others hold, in ways that no sum shows.
OVERLAP = words(
    r"of which|thereof|davon|darunter|dont|di cui|в том числе|overall|(?:carried|brought) forward|übertrag"
    r"|(?:gross|net|operating) (?:profit|income|margin|loss)|ebitda|ebit|ytd|year to date",
    r"^其中|^うち|毛利|净利润|营业利润|利润总额",
)
#: As likely a name as a total, so such a label counts only where its figures are the greatest.
WHOLE = re.compile(
    r"all(?! other| else)(?: \w+){0,2}|world(?:wide)?|nationwide|both sexes|persons|combined|alle|welt|tous|toutes"
    r"|ensemble|monde|tod[oa]s|mundo|все|全国|全國|全部|全体|全體|全球|世界|전체|전국"
)
MONTH = re.compile(
    r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])(?:\.|uary?|ruary?|ch|z|il|[eiy]|ust|t|tember"
    r"|ober|ember)?|(?:mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?(?:day)?|[一二三四五六七八九十]+|^\w$"
)
#: The name of a column whose numbers are labels.
KEY = re.compile(
    r"(?i)(?:^|[\W_])(?:id|no|nr|code|zip|year|jahr|année|año|fy|quarter|month|week|rank)\.?$|^#$|[序编編单工学]号|代码|^[年月]份?$|年度"
)
RANGE = re.compile(r"(?<![\w!:])([A-Z]{1,3})(\d+)(?::([A-Z]{1,3})(\d+))?(?![\w(])")


@lru_cache(2**16)
def normal(label: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", label).lower().split()).strip(" :*=-_>.()[]")
    return re.sub(r"(?<=[\u2e80-\ud7af]) (?=[\u2e80-\ud7af])", "", text)


@lru_cache(2**16)
def wording(label: str) -> str:
    """ "total" is the word alone, and "named total" has more, as `North total` and `Total Care Ltd` do."""
    text = normal(label)
    if TOTAL.fullmatch(text) or text in ("σ", "∑", "計", "计"):
        return "total"
    # In a sentence or an address the word means nothing, unless it begins or ends a long label.
    parts = text.split()
    if "://" in text or len(parts) > 12 or len(text) > 120:
        return ""
    if len(parts) > 5:
        text = f"{' '.join(parts[:2])} … {parts[-1]}"
    if TOTAL.search(text):
        return "named total"
    return "statistic" if STATISTIC.fullmatch(text) else "overlap" if OVERLAP.search(text) else ""


def names_whole(label: str) -> bool:
    return bool(WHOLE.fullmatch(normal(label)))


@lru_cache(2**16)
def series_of(label: str) -> str:
    """The same for `Q1` and `Q2`, or `May` and `June`. Empty for a label that is no step of a series."""
    text = normal(label)
    shape = MONTH.sub("~", re.sub(r"\d+", lambda found: "0" * (1 + (len(found[0]) == 4)), text))
    return shape if "0" in shape or not shape.strip("~月") else ""


def formula_kind(formula: str, line: int, column: int) -> str:
    """ "sum" adds or takes away other rows of its own column, and "statistic" computes something else from them."""
    text, rows = formula.upper().replace("$", ""), 0
    for found in RANGE.finditer(text):
        top, bottom = int(found[2]), int(found[4] or found[2])
        if top == bottom == line:
            return ""
        if column_number(found[1]) == column == column_number(found[3] or found[1]):
            rows += bottom - top + 1 + bool(found[4])
    if rows < 2:
        return ""
    shape = re.sub(r"SUBTOTAL\((10)?9,|SUM\(|AGGREGATE\(9,\d,", "(", RANGE.sub("", text).replace(" ", ""))
    return "sum" if not shape.strip("+-(),") or text.startswith("SUMIF") else "statistic"
