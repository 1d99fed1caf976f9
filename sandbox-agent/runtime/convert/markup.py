"""HTML as Markdown: a saved page, an email's body, a chapter of a book."""

import re
from collections.abc import Callable
from typing import Any

import text as plain_text
from bs4 import BeautifulSoup, Comment, Tag
from grid import WIDEST_SPAN, Cell, table
from markdownify import MarkdownConverter
from maths import fraction, term
from numerals import numeral
from reading import Document, Part, Request
from signs import TICKED, UNTICKED, shifted
from stylesheets import apply_styles

#: Gives the name of the member that an address stands for.
type Locate = Callable[[str], str | None]

EMBEDDED = {"svg": "a drawing", "canvas": "a drawing", "video": "a video", "audio": "a recording"}
EMBEDDED |= {"iframe": "an embedded page", "object": "an embedded file", "embed": "an embedded file"}
NUMBERING = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def read(request: Request) -> Document:
    # Whoever reads a page with read_file is working on its source, unless a program exported it as a "Word file".
    if not (request.whole or request.within or request.path.lower().endswith((".doc", ".xls"))):
        document: Document = plain_text.read(request)
        return document
    with open(request.path, "rb") as file:
        return Document(["Web page."], [Part(markdown(file.read(), request))])


def markdown(html: str | bytes, request: Request, locate: Locate = lambda _: None, stylesheet: str = "") -> str:
    page = BeautifulSoup(html, "lxml")
    apply_styles(page, stylesheet)
    for comment in page.find_all(string=lambda text: isinstance(text, Comment)):
        comment.extract()
    for unseen in page.select("head, script, style, template, annotation, annotation-xml"):
        unseen.decompose()
    text = Converter(request, locate).convert_soup(page)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip() + "\n"


class Converter(MarkdownConverter):
    def __init__(self, request: Request, locate: Locate) -> None:
        plain = {"escape_asterisks": False, "escape_underscores": False, "strip": ["b", "strong", "i", "em"]}
        options: dict[str, Any] = {"heading_style": "atx", "bullets": "-", **plain}
        super().__init__(**options)
        self.request = request
        self.locate = locate

    def process_tag(self, node: Tag, parent_tags: set[str] | None = None) -> str:
        own = self.own_text(node)
        return str(super().process_tag(node, parent_tags)) if own is None else own  # type: ignore[misc]

    def inner(self, node: Tag) -> str:
        return "".join(self.process_element(child, set()) for child in node.children)  # type: ignore[attr-defined]

    def own_text(self, node: Tag) -> str | None:
        """For what markdownify would drop or flatten."""
        match node.name:
            case "sup" | "sub":
                return shifted(node.get_text(), "raised" if node.name == "sup" else "lowered")
            case "img" | "image":
                return self.picture(node)
            case "svg" if picture := node.find("image"):
                return self.picture(picture)
            case "math":
                return formula(node)
            case "strike":
                return f"~~{self.inner(node)}~~"
            case "ol":
                return f"\n\n{self.numbered(node)}\n"
            case "table":
                return f"\n\n{self.table(node)}\n\n"
            case "input" if node.get("type") in ("checkbox", "radio"):
                return TICKED if node.has_attr("checked") else UNTICKED
            case "input":
                return "" if node.get("type") in ("hidden", "password") else f"[{node.get('value') or 'not filled in'}]"
            case "select":
                chosen = node.select("option[selected]") or node.select("option", limit=1)
                return f"[{', '.join(option.get_text(strip=True) for option in chosen)}]"
            case name if name in EMBEDDED:
                words = node.get_text(" ", strip=True)[:300]
                return self.request.left_out(EMBEDDED[name] + (f', "{words}"' if words else ""))
        return None

    def numbered(self, node: Tag) -> str:
        """With the letters or numbers by which other passages refer to its items."""
        step = -1 if node.has_attr("reversed") else 1
        number = whole_number(node, "start", len(node.find_all("li", recursive=False)) if step < 0 else 1)
        text = ""
        for child in node.children:
            is_item = isinstance(child, Tag) and child.name == "li"
            inner = self.inner(child) if is_item else self.process_element(child, set())  # type: ignore[arg-type, attr-defined]
            inner = re.sub(r"\n+", "\n   ", inner.strip())
            if isinstance(child, Tag) and is_item:
                number = whole_number(child, "value", number)
                text += f"{numeral(number, NUMBERING.get(str(node.get('type')), 'decimal'))}. {inner}\n"
                number += step
            elif inner:
                text += f"   {inner}\n"
        return text

    def picture(self, node: Tag) -> str:
        if node.get("width") in ("0", "1") or node.get("height") in ("0", "1"):
            return ""
        address = str(node.get("src") or node.get("xlink:href") or node.get("href") or "")
        what = f'a picture, "{node["alt"]}"' if node.get("alt") else "a picture"
        way = f"It is at {address[:200]}" if address.startswith("http") else ""
        return self.request.left_out(what, member=self.locate(address), how=way)

    def table(self, node: Tag) -> str:
        rows = [row.select(":scope > td, :scope > th") for row in node.select(":scope > tr, :scope > * > tr")]
        caption = "".join(f"{self.inner(caption)}\n" for caption in node.select(":scope > caption"))
        # Emails use tables for their layout.
        if node.find("table") or max(map(len, rows), default=0) < 2:
            texts = ([text for cell in row if (text := self.inner(cell).strip())] for row in rows)
            lines = (("\n\n" if any("\n" in text for text in row) else " | ").join(row) for row in texts)
            return caption + "\n\n".join(lines) if rows else self.inner(node)
        cells = []
        taken_until: dict[int, int] = {}
        for number, row in enumerate(rows):
            column = 0
            for entry in row:
                while taken_until.get(column, 0) > number:
                    column += 1
                cell = Cell(self.inner(entry), number, column, span(entry, "rowspan"), span(entry, "colspan"))
                taken_until |= dict.fromkeys(range(column, column + cell.columns), number + cell.rows)
                cells.append(cell)
                column += cell.columns
        return caption + table(cells, len(node.select(":scope > thead > tr")))


def whole_number(node: Tag, name: str, usual: int) -> int:
    given = str(node.get(name, "")).strip()
    return int(given) if given.isdecimal() and len(given) < 10 else usual


def span(cell: Tag, name: str) -> int:
    return min(max(whole_number(cell, name, 1), 1), WIDEST_SPAN)


def formula(node: Tag) -> str:
    """MathML."""
    parts = [formula(child) for child in node.children if isinstance(child, Tag)]
    match node.name, parts:
        case _, []:
            return node.get_text(strip=True)
        case "mfrac", [above, below]:
            text = fraction(above, below)
            return f"({text})" if "/" in text else text
        case "msqrt", _:
            return f"√({''.join(parts)})"
        case "mroot", [base, degree]:
            return f"{term(base)}^(1/{term(degree)})"
        case "msup" | "mover", [base, above]:
            return base + shifted(above, "raised")
        case "msub" | "munder", [base, below]:
            return base + shifted(below, "lowered")
        case "msubsup" | "munderover", [base, below, above]:
            return base + shifted(below, "lowered") + shifted(above, "raised")
        case "mfenced", _:
            return f"{node.get('open', '(')}{', '.join(parts)}{node.get('close', ')')}"
    return {"mtable": "; ", "mtr": ", "}.get(node.name, "").join(parts)
