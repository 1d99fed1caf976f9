"""Text whose look carries its meaning: raised, lowered, struck out, or set in a font of symbols."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

type Look = Literal["", "raised", "lowered", "struck", "hidden", "equation"]

TICKED, UNTICKED = "☒", "☐"
RAISED = dict(zip("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
#: These mean the same on the line.
LEVEL = {"st", "nd", "rd", "th", "®", "™", "©", "*", "**", "∗", "†", "‡", "°", "′", "″", ",", "."}
DINGBATS = {
    "wingdings": dict(
        zip("\xfe\xfd\xfc\xfbxo\xa8pqr\xa1l\xa7\xe0\xe8\xdf\xe1\xe2JL", "☑☒✓✗☒☐☐☐☐☐○●▪→→←↑↓☺☹", strict=True)
    ),
    "wingdings 2": dict(zip("OPQRST\xa3*", "✗✓☒☑☒☒☐☐", strict=True)),
}


def shifted(text: str, look: Look) -> str:
    """As 10⁵ and H₂O, or where Unicode has no such letters, as x^(a+b) and v_(max)."""
    core = text.strip()
    if not core or core in LEVEL:
        return text
    if core == "∘" and look == "raised":
        return text.replace(core, "°")
    letters, mark = (RAISED, "^") if look == "raised" else (LOWERED, "_")
    if all(letter in letters for letter in core):
        return text.replace(core, "".join(letters[letter] for letter in core))
    return text.replace(core, f"{mark}({core})")


def join_runs(runs: Iterable[tuple[str, Look]]) -> str:
    """Editors split a word into runs at will, so neighbours with one look are joined before it is applied."""
    texts = []
    for look, same in groupby(set_apart(run for run in runs if run[0]), lambda run: run[1]):
        text = "".join(run[0] for run in same)
        if look in ("raised", "lowered"):
            text = shifted(text, look)
        elif look and (core := text.strip()):
            text = text.replace(core, f"~~{core}~~" if look == "struck" else f"[hidden text: {core}]")
        texts.append(text)
    return "".join(texts)


def set_apart(runs: Iterable[tuple[str, Look]]) -> Iterator[tuple[str, Look]]:
    """A typed 2 and then an equation that holds 5/16 are not 25/16."""
    before, was_drawn = "", False
    for text, look in runs:
        is_drawn = look == "equation" and ("/" in text or "√" in text)
        if (is_drawn or (was_drawn and look != "raised")) and before[-1:].isdecimal() and text[0].isdecimal():
            yield " ", ""
        yield text, "" if look == "equation" else look
        before, was_drawn = text, is_drawn


def in_font(text: str, font: str) -> str:
    """The letter "m" in the font Symbol is µ, and "þ" in Wingdings is a ticked box."""
    font = font.lower()
    if font != "symbol" and not font.startswith(("wingdings", "webdings")):
        return text
    return "".join(symbol(letter, font) for letter in text)


def symbol(letter: str, font: str) -> str:
    # Office keeps these fonts' letters either as they are or in a private area.
    code = ord(letter) - (0xF000 if "\uf000" <= letter <= "\uf0ff" else 0)
    if code > 0xFF or code <= 0x20:
        return chr(code)
    if font != "symbol":
        return DINGBATS.get(font, {}).get(chr(code), "[symbol]")
    from reportlab.pdfbase.rl_codecs import RL_Codecs

    RL_Codecs.register()
    return bytes([code]).decode("symbol", "replace")
