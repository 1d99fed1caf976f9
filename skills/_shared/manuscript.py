"""Reads Markdown into the HTML that a report or a page is made from, with everything drawn and numbered."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from citations import put_in_place_of, resolve_notes_and_sources
from common import CJK, Problem, width_of
from figures import CAPTIONS, Drawing, caption_figures, make_figures
from lxml import html
from lxml.html import HtmlElement
from lxml.html.builder import E
from markdown_html import to_html

HEADINGS = ".//h1 | .//h2 | .//h3 | .//h4 | .//h5 | .//h6"
FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)+---\n")
ODD_SPACE_AFTER_MARK = re.compile(r"^(#{1,6}|[-*]|\d{1,3}\.)[\u00a0\u3000]", re.MULTILINE)
KANA_OR_HANGUL = re.compile(r"[\u3040-\u30ff\uac00-\ud7af]")
TICK_BOXES = {"[ ] ": "☐", "[x] ": "☑"}
# No XML file can hold them.
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class Manuscript:
    title: HtmlElement
    subtitle: HtmlElement | None
    # Its sections start with <h2>. A <nav> stands where the contents go.
    body: HtmlElement
    chinese: bool


def read_manuscript(path: Path, drawing: Drawing) -> Manuscript:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        raise Problem(f"{path} is not UTF-8 text. Write the content as Markdown.") from None
    # Empty lines keep the numbers of the others right.
    text = FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), CONTROLS.sub(" ", text))
    text = ODD_SPACE_AFTER_MARK.sub(r"\1 ", text)
    if not text.strip():
        raise Problem(f"{path} is empty.")
    body = html.fragment_fromstring(to_html(text), create_parent="div")
    if not len(body) or body[0].tag != "h1":
        raise Problem("Start with the title, as a line such as `# Sales in 2025`.")
    prose = "".join(body.xpath(".//text()[not(ancestor::x-block or ancestor::x-definition or ancestor::pre)]"))
    chinese = len(CJK.findall(prose)) > len(prose) / 10 > len(KANA_OR_HANGUL.findall(prose))

    for link in body.findall(".//a"):
        if not re.match(r"https?://|mailto:", link.get("href", "")):
            link.drop_tag()
    for paragraph in body.findall("p"):
        if paragraph.text_content().strip().lower() in ("[toc]", "[[toc]]", "[目录]"):
            put_in_place_of(paragraph, E.nav())
    for item in body.xpath(".//li | .//li/p[1]"):
        if box := TICK_BOXES.get((item.text or "")[:4].lower()):
            item.text = box + item.text[3:]
    level_headings(body)
    make_figures(body, drawing)
    resolve_notes_and_sources(body, chinese)
    caption_figures(body, chinese)
    for number, heading in enumerate(body.xpath(HEADINGS)):
        heading.set("id", f"section-{number}")
    for formula in body.findall(".//x-formula"):
        kind = "math/tex; mode=display" if formula.get("class") == "display" else "math/tex"
        put_in_place_of(formula, E.script(formula.text.replace("</", "< /"), type=kind))

    title, subtitle = body[0], body[1] if len(body) > 1 and is_subtitle(body[1]) else None
    for taken in [title] if subtitle is None else [title, subtitle]:
        taken.drop_tree()
    return Manuscript(title, subtitle, body, chinese)


def is_subtitle(block: HtmlElement) -> bool:
    text = block.text_content()
    is_caption = block.get("class") or any(pattern.match(text) for pattern in CAPTIONS.values())
    return block.tag == "p" and width_of(text) <= 140 and not is_caption and not block.xpath(".//img | .//script")


def level_headings(body: HtmlElement) -> None:
    """Sections may be written with one, two or more #."""
    headings = body.xpath(HEADINGS)[1:]
    levels = sorted({heading.tag for heading in headings})
    for heading in headings:
        heading.tag = f"h{min(levels.index(heading.tag) + 2, 6)}"


def plain_text(line: HtmlElement | None) -> str:
    """Without the numbers of its footnotes, which would read as part of it: "Sales in 20251"."""
    return "" if line is None else "".join(line.xpath(".//text()[not(ancestor::a[@role='doc-noteref'])]"))


def serialize(element: HtmlElement) -> str:
    return str(html.tostring(element, encoding="unicode", with_tail=False))


def run_pandoc(source: str, *options: str) -> str:
    """From HTML, whose formulas are in <script type="math/tex">."""
    command = ["pandoc", "--from=html", "--wrap=none", *options]
    result = subprocess.run(command, input=source, capture_output=True, encoding="utf-8", check=False)
    if result.returncode != 0:
        raise Problem(result.stderr.strip())
    if faulty := re.search(
        r"Could not convert TeX math (.*?), rendering as TeX:\n(.*?)(?=\n\[|\Z)", result.stderr, re.S
    ):
        reason = next((line.strip() for line in faulty[2].splitlines() if "unexpected" in line), "not LaTeX")
        raise Problem(f"The formula {faulty[1]} cannot be set: {reason}. If its $ signs are money, write them as \\$.")
    return result.stdout
