"""Text with its emphasis, as Markdown gives it."""

import re
from dataclasses import dataclass, replace

from common import CJK
from markdown_it.tree import SyntaxTreeNode
from text_size import with_minus


@dataclass(frozen=True)
class Span:
    text: str = ""
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    link: str = ""


@dataclass
class Paragraph:
    spans: list[Span]
    # Or heading, bullet or number.
    kind: str = "plain"
    level: int = 0
    # The first number of its list.
    start: int = 1
    # Against the size of the text around it.
    scale: float = 1
    bold: bool = False
    # A name from the palette. With none, the text takes the colour of its place.
    colour: str = ""
    in_heading_font: bool = False

    @property
    def text(self) -> str:
        return plain(self.spans)


def plain(spans: list[Span]) -> str:
    return "".join(span.text for span in spans)


def spans_of(parent: SyntaxTreeNode, style: Span | None = None) -> list[Span]:
    spans: list[Span] = []
    style = style or Span()
    for node in parent.children:
        if node.type == "text":
            # Markdown leaves ** alone between Chinese punctuation and a letter, as in **结论：**增长.
            parts = re.split(r"\*\*(\S.*?)\*\*", re.sub(r"<br ?/?>", "\n", node.content))
            for index, part in enumerate(parts):
                before = plain(spans[-1:])[-1:]
                text = with_minus(before + part)[len(before) :]
                spans += [replace(style, text=text, bold=style.bold or index % 2 == 1)] * bool(text)
        elif node.type == "code_inline":
            spans.append(replace(style, text=node.content, code=True))
        elif node.type in ("softbreak", "hardbreak"):
            space = "" if CJK.match(plain(spans[-1:])[-1:]) else " "
            spans.append(replace(style, text="\n" if node.type == "hardbreak" else space))
        elif node.type != "image":
            href = str(node.attrs.get("href", "")) if node.type == "link" else ""
            inner = replace(
                style,
                bold=style.bold or node.type == "strong",
                italic=style.italic or node.type == "em",
                struck=style.struck or node.type == "s",
                link=href if re.match(r"https?://|mailto:", href) else style.link,
            )
            spans += spans_of(node, inner)
    return spans
