"""Office's equations on one line, as people type them: ½, √(x+1), (a+b)/c, ∑_(i=1)ⁿ."""

import re
import unicodedata

from ooxml import Element, attribute, find, is_on, tag, value
from signs import shifted

VULGAR = {unicodedata.normalize("NFKC", sign).replace("⁄", "/"): sign for sign in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
ONE_TERM = re.compile(r"(?:\d+(?:[.,]\d+)?|[^\W\d])[⁰¹²³⁴-⁹₀-₉]*|\([^()]*\)")
#: A fraction or a root ends where its drawing ends, which a line of text has to say with brackets.
OPEN_ENDED = ("f", "rad")


def equation(element: Element | None) -> str:
    pieces = [(tag(child), piece(child)) for child in (() if element is None else element)]
    pieces = [(name, text) for name, text in pieces if text]
    line = ""
    for index, (name, text) in enumerate(pieces):
        pattern = "{}"
        following = pieces[index + 1][1] if index + 1 < len(pieces) else " "
        if name in OPEN_ENDED and text not in VULGAR.values():
            if name == "f" and line[-1:].isdigit() and re.fullmatch(r"\d+/\d+", text):
                pattern = " {}"
            elif is_factor(following[0]) or (name == "f" and (is_factor(line[-1:]) or line[-1:] in ("/", "÷"))):
                pattern = "({})"
        line += pattern.format(text)
    return line


def is_factor(letter: str) -> bool:
    return letter.isalnum() or letter in ("(", ")", "√")


def term(text: str) -> str:
    text = text.strip()
    return text if ONE_TERM.fullmatch(text) else f"({text})"


def fraction(above: str, below: str) -> str:
    text = f"{term(above)}/{term(below)}"
    return VULGAR.get(text, text)


def piece(element: Element) -> str:
    name = tag(element)

    def part(child: str) -> str:
        return equation(find(element, child))

    def sign(setting: str, usual: str) -> str:
        given = find(element, f"{name}Pr/{setting}")
        return usual if given is None else attribute(given)

    def listed(child: str, between: str) -> str:
        return between.join(map(equation, element.iterchildren("{*}" + child)))

    def scripts() -> str:
        return shifted(part("sub"), "lowered") + shifted(part("sup"), "raised")

    match name:
        case "t":
            # PowerPoint stores italic letters from the block for mathematics.
            return re.sub("[\U0001d400-\U0001d7ffℎ]", lambda m: unicodedata.normalize("NFKC", m[0]), element.text or "")
        case "f" if value(element, "fPr/type") == "noBar":
            return f"{part('num')} over {part('den')}"
        case "f":
            return fraction(part("num"), part("den"))
        case "rad":
            degree = "" if is_on(find(element, "radPr/degHide")) else part("deg").strip()
            root = ROOTS.get(degree)
            return root + term(part("e")) if root else f"{term(part('e'))}^(1/{term(degree)})"
        case "sSup" | "sSub" | "sSubSup":
            base = part("e")
            return (term(base) if re.search("[-−+/√]", base) else base) + scripts()
        case "sPre":
            return f" {scripts()}{part('e')}"
        case "nary":
            return f"{sign('chr', '∫')}{scripts()} {part('e')}"
        case "d":
            return sign("begChr", "(") + listed("e", sign("sepChr", "|")) + sign("endChr", ")")
        case "func":
            argument = part("e").strip()
            return part("fName") + (term(argument) if argument.startswith("(") else f"({argument})")
        case "limLow" | "limUpp":
            return part("e") + shifted(part("lim"), "lowered" if name == "limLow" else "raised")
        case "acc":
            return term(part("e")) + sign("chr", "\u0302")
        case "bar":
            return term(part("e")) + ("\u0305" if value(element, "barPr/pos") == "top" else "\u0332")
        case "m" if find(element, "mr") is not None:
            rows = element.iterchildren("{*}mr")
            return "[" + "; ".join(", ".join(map(equation, row.iterchildren("{*}e"))) for row in rows) + "]"
        case "eqArr":
            return listed("e", "; ").replace("&", "")
        case "oMathPara":
            return listed("oMath", "\n")
        case "phant" if sign("show", "1") in ("0", "off", "false"):
            return ""
        case _:
            return "" if name.endswith("Pr") or name in ("del", "moveFrom") else equation(element)
