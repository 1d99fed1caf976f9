"""Reads a deck's Markdown into what each slide holds."""

import json
import re
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path
from urllib.parse import unquote

from charts import Chart, to_chart
from choices import choose, nearest
from common import Problem
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from paragraphs import Paragraph, Span, plain, spans_of

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# Blocks of lines in fields: how few and how many lines, how few and how many fields, and an example.
LISTS = {
    "metrics": (1, 4, 2, 3, "12.4% | Growth | against 2024"),
    "agenda": (0, 10, 1, 2, "Results | what 2025 brought"),
    "timeline": (2, 8, 2, 3, "March | Pilot | in two shops"),
    "process": (2, 6, 1, 2, "Order | the shop sends its list"),
    "decision": (1, 5, 1, 2, "Owner | Head of Sales"),
}
FENCES = (*LISTS, "chart", "mermaid", "notes", "layout")
SOURCE = re.compile(r"(sources?|(数据|资料)?来源)\s*[:：]", re.I)
AGENDA_TITLES = ("agenda", "contents", "outline", "议程", "目录")
CODE_LINES = 12
Cells = list[list[Span]]


@dataclass
class Table:
    rows: list[Cells]
    aligns: list[str]


@dataclass
class Picture:
    """Of a file, or of a Mermaid diagram."""

    source: Path | str
    description: str = ""
    caption: str = ""


@dataclass
class Entries:
    kind: str
    rows: list[Cells]


@dataclass
class Columns:
    """Each starts with its heading."""

    columns: list[list[Paragraph]]


Visual = Chart | Table | Picture | Entries | Columns


@dataclass
class Page:
    title: str
    line: int
    level: int
    text: list[Paragraph] = field(default_factory=list)
    metrics: list[list[Cells]] = field(default_factory=list)
    visuals: list[Visual] = field(default_factory=list)
    quote: list[Paragraph] = field(default_factory=list)
    sources: list[Paragraph] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    layout: str = ""

    @property
    def is_only_text(self) -> bool:
        return not (self.metrics or self.visuals or self.quote or self.sources)

    @property
    def is_divider(self) -> bool:
        is_short = len(self.text) <= 3 and all(one.kind == "plain" and len(one.text) <= 140 for one in self.text)
        return self.is_only_text and (is_short if self.level == 1 else not self.text)


def read_outline(path: Path) -> list[Page]:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        raise Problem(f"{path} is not UTF-8 text. Write the content as Markdown.") from None
    # Blanked, not cut, so that an error names the right line.
    text = re.sub(r"\A---\n(?:[\w-]+:.*\n)+---\n", lambda found: "\n" * found[0].count("\n"), text)
    pages: list[Page] = []
    for node in SyntaxTreeNode(MARKDOWN.parse(text)).children:
        if not pages and node.tag != "h1":
            raise Problem("Start with the title, as a line such as `# Sales in 2025`.")
        if node.tag in ("h1", "h2"):
            pages.append(Page(plain(spans_of(node)), line_of(node), int(node.tag[1])))
        else:
            add_node(pages[-1], node, path.parent, pages[-1].text)
    if not pages:
        raise Problem(f"{path} is empty.")
    for page in pages:
        gather_columns(page)
        gather_agenda(page)
    fill_agendas(pages)
    return pages


def line_of(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 0


def add_node(page: Page, node: SyntaxTreeNode, folder: Path, text: list[Paragraph], depth: int = 0) -> None:
    if node.type in ("heading", "paragraph"):
        paragraph = Paragraph(spans_of(node), "heading" if node.type == "heading" else "plain")
        is_comment = paragraph.text.startswith("<!--") and paragraph.text.endswith("-->")
        if paragraph.text.strip() and not is_comment:
            is_source = node.level == 0 and SOURCE.match(paragraph.text)
            (page.sources if is_source else text).append(paragraph)
        for image in (inner for inner in node.walk() if inner.type == "image"):
            file = locate(folder, unquote(str(image.attrs["src"])))
            page.visuals.append(Picture(file, plain(spans_of(image)), str(image.attrs.get("title", ""))))
    elif node.type in ("bullet_list", "ordered_list"):
        for item in node.children:
            start = len(text)
            for child in item.children:
                add_node(page, child, folder, text, depth + 1)
            if text[start:] and text[start].kind == "plain":
                text[start].kind, text[start].level = "bullet", min(depth, 4)
                if node.type == "ordered_list":
                    text[start].kind, text[start].start = "number", int(node.attrs.get("start", 1))
    elif node.type == "blockquote":
        for child in node.children:
            add_node(page, child, folder, page.quote)
    elif node.type == "table":
        rows = [row.children for part in node.children for row in part.children]
        aligns = [str(cell.attrs.get("style", "")).removeprefix("text-align:") for cell in rows[0]]
        page.visuals.append(Table([[spans_of(cell) for cell in row] for row in rows], aligns))
    elif node.type in ("fence", "code_block"):
        kind = node.info.strip().lower()
        try:
            add_fence(page, kind, node.content.rstrip(), folder, text)
        except (Problem, json.JSONDecodeError) as problem:
            raise Problem(f"The {kind} block on line {line_of(node)}: {problem}") from None


def locate(folder: Path, name: str) -> Path:
    return folder / name if (folder / name).exists() else Path(name)


def add_fence(page: Page, kind: str, content: str, folder: Path, text: list[Paragraph]) -> None:
    if kind == "chart":
        page.visuals.append(to_chart(json.loads(content), lambda name: locate(folder, name)))
    elif kind == "mermaid":
        page.visuals.append(Picture(content, description=content))
    elif kind == "notes":
        page.notes.append(content)
    elif kind == "layout":
        page.layout = content.strip()
    elif kind == "metrics":
        page.metrics.append(read_entries(kind, content))
    elif kind in LISTS:
        page.visuals.append(Entries(kind, read_entries(kind, content)))
    elif nearest(kind, FENCES, 0.75) or kind in ("quote", "comparison", "table", "section", "picture"):
        choose(kind, FENCES, "kind of block")
    else:
        # In parts, so that a long listing can go on to a further slide.
        parts = batched(content.splitlines(), CODE_LINES, strict=False)
        text += [Paragraph([Span("\n".join(lines), code=True)]) for lines in parts]


def read_entries(kind: str, content: str) -> list[Cells]:
    fewest, most, narrowest, widest, example = LISTS[kind]
    rows = [line.replace("｜", "|").strip().strip("|").split("|") for line in content.splitlines() if line.strip()]
    if not fewest <= len(rows) <= most or not all(narrowest <= len(row) <= widest for row in rows):
        raise Problem(f"Write {fewest} to {most} lines such as `{example}`, each of {narrowest} or {widest} parts.")
    if kind == "decision" and (len(rows[0]) != 1 or any(len(row) != 2 for row in rows[1:])):
        raise Problem(f"Write what is to be decided on the first line, then lines such as `{example}`.")
    padded = (row + [""] * (widest - len(row)) for row in rows)
    return [[spans_of(SyntaxTreeNode(MARKDOWN.parseInline(part.strip()))) for part in row] for row in padded]


def gather_columns(page: Page) -> None:
    starts = [index for index, paragraph in enumerate(page.text) if paragraph.kind == "heading"]
    if 2 <= len(starts) <= 4 and not page.visuals and not page.layout:
        ends = [*starts[1:], len(page.text)]
        page.visuals.append(Columns([page.text[start:end] for start, end in zip(starts, ends, strict=True)]))
        page.text = page.text[: starts[0]]


def gather_agenda(page: Page) -> None:
    """A plain list under the title "Agenda" is one."""
    is_list = all(one.kind in ("bullet", "number") and one.level == 0 for one in page.text)
    fits = 2 <= len(page.text) <= LISTS["agenda"][1] and all(len(one.text) <= 60 for one in page.text)
    if page.title.lower() in AGENDA_TITLES and is_list and fits and page.is_only_text and not page.layout:
        page.visuals.append(Entries("agenda", [[one.spans, []] for one in page.text]))
        page.text = []


def fill_agendas(pages: list[Page]) -> None:
    for index, page in enumerate(pages):
        for agenda in page.visuals:
            if isinstance(agenda, Entries) and not agenda.rows:
                listed = [later for later in pages[index + 1 :] if later.is_divider] or pages[index + 1 :]
                if not 0 < len(listed) <= LISTS["agenda"][1]:
                    raise Problem(f'The agenda of "{page.title}" would list {len(listed)} slides. Write its lines.')
                agenda.rows = [[[Span(later.title)], []] for later in listed]
