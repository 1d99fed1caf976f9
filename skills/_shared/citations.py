"""Numbers footnotes and sources in the order of their first use, and lists the sources."""

import re
from copy import deepcopy

from common import Problem
from lxml.html import HtmlElement
from lxml.html.builder import E

SOURCE_HEADINGS = re.compile(r"sources|references|bibliography|works cited|参考(文献|资料|来源)|(资料|数据|信息)?来源")
CITATION = re.compile(r"\s*@([^\s,，]+)[,，]?\s*(.*)")
ADDRESS = re.compile(r"https?://(?:[!#-'*-;=?-~]|\([!-'*-~]*\))+(?<![.,;:!?])")


def put_in_place_of(old: HtmlElement, new: HtmlElement) -> None:
    new.tail = old.tail
    old.getparent().replace(old, new)


def take_definitions(body: HtmlElement, kind: str, sign: str) -> dict[str, HtmlElement]:
    found: dict[str, HtmlElement] = {}
    for definition in body.findall(f".//x-definition[@kind='{kind}']"):
        label = definition.get("label")
        if label in found:
            raise Problem(f"[{sign}{label}] is defined twice. Give each its own name.")
        if not definition.text_content().strip():
            raise Problem(f"[{sign}{label}]: has no text after it.")
        link_addresses(definition)
        found[label] = definition
        definition.drop_tree()
    return found


def link_addresses(parent: HtmlElement) -> None:
    for text in parent.xpath(".//text()[not(ancestor::a or ancestor::code or ancestor::x-formula)]"):
        owner, (first, *rest) = text.getparent(), ADDRESS.split(text)
        setattr(owner, "tail" if text.is_tail else "text", first)
        for address, after in reversed(list(zip(ADDRESS.findall(text), rest, strict=True))):
            link = E.a(address, href=address)
            holder, place = (owner.getparent(), owner.getparent().index(owner) + 1) if text.is_tail else (owner, 0)
            link.tail = after
            holder.insert(place, link)


def resolve_notes_and_sources(body: HtmlElement, chinese: bool) -> None:
    notes, sources = take_definitions(body, "note", "^"), take_definitions(body, "source", "@")
    used: dict[str, list[str]] = {"^": [], "@": []}
    footnotes = E.ol()
    for mark in body.xpath(".//x-note | .//x-cite"):
        if mark.tag == "x-cite":
            cite(mark, sources, used["@"])
            continue
        if mark.text not in notes:
            raise Problem(f"The footnote [^{mark.text}] has no text. Add a line `[^{mark.text}]: …`.")
        used["^"].append(mark.text)
        number = len(used["^"])
        note = E.li(*deepcopy(notes[mark.text]), id=f"note-{number}")
        for inner in note.findall(".//x-cite"):
            cite(inner, sources, used["@"])
        footnotes.append(note)
        put_in_place_of(mark, E.a(E.sup(str(number)), href=f"#note-{number}", role="doc-noteref"))
    for sign, defined in (("^", notes), ("@", sources)):
        if unused := [f"[{sign}{label}]" for label in defined if label not in used[sign]]:
            raise Problem(f"The text never uses {', '.join(unused)}. Put each where it belongs, or delete its line.")
    if sources:
        list_sources(body, [sources[label] for label in used["@"]], chinese)
    if len(footnotes):
        body.append(E.section(footnotes, role="doc-endnotes"))
    if nested := body.xpath(".//x-note | .//x-cite"):
        raise Problem(f"{nested[0].text} is inside a footnote or a source, where it cannot be numbered.")


def cite(mark: HtmlElement, sources: dict[str, HtmlElement], order: list[str]) -> None:
    """[@a; @b, p. 4] becomes [1; 2, p. 4]."""
    cited: list[tuple[int, str]] = []
    for part in re.split(r"[;；,，]\s*(?=@)", mark.text):
        match = CITATION.match(part)
        label, place = match.groups() if match else ("", "")
        if label not in sources:
            raise Problem(f"[@{label}] names no source. Add a line `[@{label}]: Author, title, date, address`.")
        if label not in order:
            order.append(label)
        cited.append((order.index(label) + 1, place))
    separator = "; " if any(place for _, place in cited) else ", "
    citation = E.span({"class": "citation"}, "[")
    for number, place in sorted(set(cited)):
        citation.append(E.a(str(number), href=f"#source-{number}"))
        citation[-1].tail = (f", {place}" if place else "") + separator
    citation[-1].tail = citation[-1].tail.removesuffix(separator) + "]"
    put_in_place_of(mark, citation)
    # So that a line never starts with the number.
    previous = citation.getprevious()
    owner, side = (citation.getparent(), "text") if previous is None else (previous, "tail")
    setattr(owner, side, re.sub(" $", "\u00a0", getattr(owner, side) or ""))


def list_sources(body: HtmlElement, sources: list[HtmlElement], chinese: bool) -> None:
    """Under the writer's own heading for them, if there is one."""
    entries = E.div({"class": "sources"})
    for number, source in enumerate(sources, 1):
        entry = E.p(E.span(f"[{number}]", id=f"source-{number}"))
        for paragraph in list(source):
            paragraph.tag, paragraph.tail = "span", " "
            entry.append(paragraph)
        entries.append(entry)
    for heading in reversed(body.xpath("h2 | h3")):
        if SOURCE_HEADINGS.fullmatch(heading.text_content().strip().lower()):
            heading.addnext(entries)
            return
    body.extend([E.h2("参考资料" if chinese else "Sources"), entries])
