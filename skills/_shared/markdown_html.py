"""Markdown to HTML, with what documents add to it: formulas, footnotes, citations and references to figures."""

import re
from html import escape
from typing import Any

from common import CJK, Problem
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

LABEL = r"[^\s\[\];,，；]{1,80}"
DEFINITION = re.compile(rf"\[([\^@])({LABEL})\][:：]")
MARKS = {
    "note": re.compile(rf"\[\^({LABEL})\]"),
    "cite": re.compile(r"\[(@[^\[\]\n]{1,400})\](?!\()"),
    "see": re.compile(rf"\[#(?!\d+\])({LABEL})\](?!\()"),
    "sup": re.compile(r"<sup>([^<]{1,80})</sup>"),
    "sub": re.compile(r"<sub>([^<]{1,80})</sub>"),
}
LINE_BREAK = re.compile(r"<br ?/?>")
FIELD_NAME = re.compile(r"\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：])")
FORMULAS = {
    "$$": re.compile(r"\$\$([^$]{1,4000})\$\$"),
    "\\[": re.compile(r"\\\[(.{1,4000}?)\\\]", re.DOTALL),
    "\\(": re.compile(r"\\\((.{1,1000}?)\\\)", re.DOTALL),
    "$": re.compile(r"(?<![A-Za-z0-9$])\$((?:[^$\\`]|\\.){1,1000})\$(?![A-Za-z0-9$])"),
}
DISPLAYED = {"$$": "$$", "\\[": "\\]"}
TEX = re.compile(r"\\[A-Za-z%]|\^|_\{")
# Else what stands between the signs of "$5–10$" is a range of prices.
NUMBER_OR_ALGEBRA = re.compile(r"^(\d+(\.\d+)?|\d/\d)$|[=<>+]|(?<![A-Za-z])[a-jl-z](?![A-Za-z])")


def to_html(markdown: str) -> str:
    """The additions come as elements named x-…, for the caller to resolve. HTML in the Markdown stays text."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.block.ruler.before("reference", "definition", read_definition, {"alt": ["paragraph", "list"]})
    parser.block.ruler.before("reference", "formula", read_displayed_formula, {"alt": ["paragraph"]})
    parser.inline.ruler.before("escape", "formula", read_formula)
    parser.inline.ruler.before("link", "mark", read_mark)
    parser.inline.ruler.at("emphasis", read_emphasis)
    parser.add_render_rule("fence", write_fence)
    parser.add_render_rule("softbreak", write_soft_break)
    tokens = parser.parse(markdown)
    refuse_extra_cells(tokens, markdown.split("\n"))
    return str(parser.renderer.render(tokens, parser.options, {}))


def line_of(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()


def read_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`[^note]: …` or `[@source]: …`, with the indented lines that follow it."""
    match = DEFINITION.match(line_of(state, start))
    if not match or silent:
        return bool(match)
    state.line = start + 1
    while state.line < end and continues_definition(state, state.line):
        state.line += 1
    text = "\n".join(line_of(state, line) for line in range(start, state.line))[match.end() :].strip()
    kind = "note" if match[1] == "^" else "source"
    state.push("definition_open", "x-definition", 1).attrs = {"kind": kind, "label": match[2]}
    for paragraph in text.split("\n\n"):
        state.push("paragraph_open", "p", 1)
        inline = state.push("inline", "", 0)
        inline.content, inline.children = paragraph.strip(), []
        state.push("paragraph_close", "p", -1)
    state.push("definition_close", "x-definition", -1)
    return True


def continues_definition(state: StateBlock, line: int) -> bool:
    if state.isEmpty(line) or state.sCount[line] > state.blkIndent + 1:
        return not DEFINITION.match(line_of(state, line))
    return not state.isEmpty(line - 1) and not line_of(state, line).startswith(("[^", "[@", "#", "```", "|", "- "))


def read_displayed_formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A formula of several lines, any of which could pass for a list item or a heading's underline."""
    closing = DISPLAYED.get(line_of(state, start))
    for line in range(start + 1, end) if closing else ():
        if state.isEmpty(line):
            break
        if closing and line_of(state, line).endswith(closing):
            if not silent:
                tex = "\n".join(line_of(state, each) for each in range(start + 1, line + 1))[:-2]
                state.push("html_block", "", 0).content = f"<p>{formula(tex, True)}</p>"
                state.line = line + 1
            return True
    return False


def formula(tex: str, displayed: bool) -> str:
    return f'<x-formula class="{"display" if displayed else "inline"}">{escape(tex.strip())}</x-formula>'


def read_formula(state: StateInline, silent: bool) -> bool:
    for opening, pattern in FORMULAS.items():
        match = pattern.match(state.src, state.pos, state.posMax)
        if match and is_formula(opening, match[1]):
            return emit(state, silent, match, formula(match[1], opening in DISPLAYED))
    return False


def is_formula(opening: str, tex: str) -> bool:
    """Dollar signs are far more often money, and `\\[1\\]` is an escaped bracket."""
    if TEX.search(tex):
        return opening != "$" or tex[0].isspace() == tex[-1].isspace()
    if opening == "\\[":
        return "=" in tex
    if CJK.search(tex) or "**" in tex or re.search(r"[A-Za-z]{3,} [A-Za-z]{2}|^[\d.,]+[kKMB]? [A-Za-z]{2}", tex):
        return False
    if opening == "$" and tex[0].isdigit() and tex[-1].isdigit():
        return bool(NUMBER_OR_ALGEBRA.search(tex))
    if opening == "$":
        return bool(re.match(r"[\w(\[{|-]", tex) and re.match(r"[\w)\]}|!']", tex[-1]))
    return opening == "\\(" or not tex.strip().isalpha() or len(tex.strip()) < 3


def read_mark(state: StateInline, silent: bool) -> bool:
    if match := LINE_BREAK.match(state.src, state.pos, state.posMax):
        return emit(state, silent, match, "<br>")
    for name, pattern in MARKS.items():
        if match := pattern.match(state.src, state.pos, state.posMax):
            tag = name if name in ("sup", "sub") else f"x-{name}"
            return emit(state, silent, match, f"<{tag}>{escape(match[1])}</{tag}>")
    return False


def emit(state: StateInline, silent: bool, match: re.Match[str], html: str) -> bool:
    if not silent:
        state.push("html_inline", "", 0).content = html
    state.pos = match.end()
    return True


def read_emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark would drop the stars of 3*4*5 and 长*宽*高, and leave those of **结论：**增长 in the text."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    for delimiter in state.delimiters[known:] if state.src[start] == "*" else ():
        if re.match(r"[A-Za-z\d%)]", before) and re.match(r"[A-Za-z\d(]", after) and state.pos - start == 1:
            delimiter.open = delimiter.close = False
        elif CJK.match(before) or CJK.match(after):
            is_single = state.pos - start == 1
            delimiter.open = not after.isspace() and not (is_single and after.isdigit())
            delimiter.close = not before.isspace() and not (is_single and before.isalnum() and after.isalnum())
    return True


def write_fence(_renderer: Any, tokens: list[Token], index: int, *_rest: Any) -> str:
    token = tokens[index]
    kind, content = token.info.strip().lower(), token.content.rstrip()
    if kind == "math":
        return f"<p>{formula(content, True)}</p>"
    if kind in ("chart", "mermaid", "metrics"):
        return f'<x-block kind="{kind}" line="{(token.map or [0])[0] + 1}">{escape(content)}</x-block>'
    # A speaker's notes, when the same Markdown also makes slides.
    return "" if kind == "notes" else f"<pre><code>{escape(content)}</code></pre>"


def write_soft_break(_renderer: Any, tokens: list[Token], index: int, *_rest: Any) -> str:
    # Lines such as "**Date:** 3 May" are meant to stand one below the other.
    ahead = "".join(token.markup or token.content for token in tokens[index + 1 : index + 6])
    if FIELD_NAME.match(ahead):
        return " <br>"
    return "" if index and CJK.match(tokens[index - 1].content[-1:]) else " "


def refuse_extra_cells(tokens: list[Token], lines: list[str]) -> None:
    """Markdown drops them without a word."""
    columns = 0
    for before, token in zip(tokens, tokens[1:], strict=False):
        if token.type == "tr_open" and token.map:
            cells = len(re.split(r"(?<!\\)\|", lines[token.map[0]].strip("> \t").removeprefix("|").removesuffix("|")))
            columns = cells if before.type == "thead_open" else columns
            if cells > columns:
                raise Problem(
                    f"Line {token.map[0] + 1} has {cells} cells, but its table has {columns} columns. "
                    "Write \\| for a bar inside a cell."
                )
