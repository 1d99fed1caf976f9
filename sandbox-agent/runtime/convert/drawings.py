"""Pictures, charts and diagrams, which Word and PowerPoint store alike."""

import datetime
import re
from collections import defaultdict
from dataclasses import dataclass

from grid import plain_table
from members import read_inline
from ooxml import Element, Link, PackagePart, attribute, every, find, is_on
from reading import Request

VIEWABLE = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
UNQUOTED = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')


@dataclass(frozen=True)
class Drawings:
    request: Request
    part: PackagePart
    #: The page that shows them. A Word file has no pages until it is laid out.
    page: int | str = "all"

    def left_out(self, what: str, description: str = "", link: Link | None = None) -> str:
        what += f', "{description}"' if description else ""
        if link and link.external:
            return self.request.left_out(f"{what}, linked from {link.target[:200]}")
        if link:
            return self.request.left_out(what, member=link.target)
        return self.request.left_out(what, page=self.page)

    def picture(self, link: Link | None, description: str) -> str:
        viewable = link and (link.external or link.target.lower().endswith(VIEWABLE))
        return self.left_out("a picture", description, link if viewable else None)

    def scanned(self, picture: Element) -> str:
        """Its text, where that is asked for."""
        source = self.part.follow(next(iter(every(picture, "blip")), None), "embed")
        if not (self.request.ocr and source and source.name.lower().endswith(VIEWABLE)):
            return ""
        return "\n" + read_inline(self.request, source.name, lambda: source.archive.open(source.name))

    def embedded(self, element: Element, description: str) -> str:
        program = attribute(element, "ProgID") or attribute(element, "progId")
        if program.startswith(("Equation", "MathType")):
            return self.left_out("an equation in an older form", description)
        return self.left_out(f"an embedded file ({program or 'unknown'})", description, self.part.link(element))

    def graphic(self, data: Element | None, description: str) -> str:
        """A chart, a diagram or an embedded file."""
        chart = self.part.follow(find(data, "chart"))
        if chart and (text := chart_text(chart.root)):
            return f"{text}{self.left_out('the chart as drawn', description)}"
        if diagram := self.part.follow(find(data, "relIds"), "dm"):
            return f"Diagram:\n{diagram_text(diagram.root)}{self.left_out('the diagram as drawn', description)}"
        for element in every(data, "oleObj"):
            return self.embedded(element, description)
        return self.left_out("a chart" if chart else "a drawing", description)


def description_of(properties: Element | None) -> str:
    return ": ".join(dict.fromkeys(filter(None, (attribute(properties, name).strip() for name in ("title", "descr")))))


def words_of(element: Element | None) -> str:
    paragraphs = ("".join(run.text or "" for run in every(paragraph, "t")) for paragraph in every(element, "p"))
    return " ".join(paragraphs).strip() or " ".join(cached.text or "" for cached in every(element, "v"))


def chart_text(root: Element) -> str:
    """Nothing if it does not hold its own data."""
    epoch = datetime.date(1904, 1, 1) if is_on(find(root, "date1904")) else datetime.date(1899, 12, 30)
    tables: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for number, series in enumerate(every(root, "ser"), 1):
        labels, *columns = (
            points(next(series.iterchildren(*("{*}" + name for name in names)), None), epoch)
            for names in (("cat", "xVal"), ("val", "yVal"), ("bubbleSize",))
        )
        places = sorted(labels | columns[0])
        name = words_of(find(series, "tx")) or f"Series {number}"
        for title, values in zip((name, f"{name} (size)"), columns, strict=True):
            if values:
                header = tuple(labels.get(place, "" if labels else str(place + 1)) for place in places)
                tables[header].append([title, *(values.get(place, "") for place in places)])
    if not tables:
        return ""
    axes = [words_of(title) for title in every(find(root, "chart/plotArea"), "title")]
    text = f"Chart: {words_of(find(root, 'chart/title'))}\n" + (f"Axes: {'; '.join(axes)}\n" if any(axes) else "")
    return text + "\n".join(plain_table([["", *header], *rows]) for header, rows in tables.items())


def points(source: Element | None, epoch: datetime.date) -> dict[int, str]:
    code = UNQUOTED.sub("", "".join(code.text or "" for code in every(source, "formatCode"))).lower()
    is_numeric = bool(every(source, "numCache") or every(source, "numLit"))
    inner, *outer = (
        {int(point.get("idx", 0)): point.findtext("{*}v") or "" for point in every(level, "pt")}
        for level in every(source, "lvl") or [source]
    )
    for level in outer:
        group = ""
        for place in sorted(inner):
            group = level.get(place, group)
            inner[place] = f"{group} / {inner[place]}"
    return {place: figure(text, code, epoch) if is_numeric else text for place, text in inner.items()}


def figure(text: str, code: str, epoch: datetime.date) -> str:
    try:
        number = float(text)
        if re.search("yy|d|mmm", code):
            return (epoch + datetime.timedelta(number)).isoformat()
    except (ValueError, OverflowError):
        return text
    return f"{number * 100:.13g}%" if "%" in code else f"{number:.15g}"


def diagram_text(root: Element) -> str:
    nodes = {node.get("modelId"): words_of(find(node, "t")) for node in every(find(root, "ptLst"), "pt")}
    below = defaultdict(list)
    for link in sorted(every(root, "cxn"), key=lambda link: int(link.get("srcOrd", 0))):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId")].append(link.get("destId"))

    def outline(node: str, depth: int) -> str:
        text = nodes.pop(node, "")
        line = f"{'  ' * depth}- {text}\n" if text else ""
        return line + "".join(outline(child, depth + bool(text)) for child in below.pop(node, ()))

    return "".join(outline(node, 0) for node in list(nodes))
