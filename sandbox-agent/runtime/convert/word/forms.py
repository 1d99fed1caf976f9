"""Content controls, and the fields of older forms."""

from dataclasses import dataclass

from ooxml import Element, attribute, every, find, is_on, value
from signs import TICKED, UNTICKED


@dataclass
class Field:
    start: Element
    code: str = ""
    #: The text that follows is what the field shows, and no longer its code.
    showing: bool = False
    shown: bool = False

    def ending(self) -> str:
        """What the field holds but has not written out."""
        if (box := find(self.start, "ffData/checkBox")) is not None:
            state = find(box, "checked")
            return TICKED if is_on(find(box, "default") if state is None else state) else UNTICKED
        if self.shown:
            return ""
        if (choice := find(self.start, "ffData/ddList")) is not None:
            entries = [attribute(entry) for entry in every(choice, "listEntry")]
            chosen = int(value(choice, "result") or value(choice, "default") or 0)
            return entries[chosen] if chosen < len(entries) else ""
        word, _, rest = self.code.strip().partition(" ")
        if word.upper() == "FORMTEXT":
            return "[not filled in]"
        return f"[{word} {rest.strip()}]" if word.upper() in ("EQ", "SYMBOL", "MACROBUTTON") else ""


def settle_controls(block: Element) -> None:
    """Rewrites each control's text to say what it holds. A prompt would otherwise read as an answer."""
    for control in every(block, "sdt"):
        properties, content = find(control, "sdtPr"), find(control, "sdtContent")
        if (box := find(properties, "checkbox")) is not None:
            rewrite(content, TICKED if is_on(find(box, "checked")) else UNTICKED)
        elif is_on(find(properties, "showingPlcHdr")):
            prompt = "".join(text.text or "" for text in every(content, "t")).strip()
            rewrite(content, f"[not filled in: {prompt}]" if prompt else "[not filled in]")


def rewrite(content: Element | None, text: str) -> None:
    for run in every(content, "r"):
        run.clear()
        run.append(run.makeelement("t"))
        run[0].text, text = text, ""
