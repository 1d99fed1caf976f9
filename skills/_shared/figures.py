"""Charts, diagrams, pictures and tables: draws them, numbers their captions, and resolves what refers to them."""

import json
import re
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

from charts import draw, to_chart
from citations import put_in_place_of
from common import Problem, width_of
from diagrams import ZOOM, draw_diagram
from lxml.html import HtmlElement
from lxml.html.builder import E
from PIL import Image, ImageOps, UnidentifiedImageError
from themes import Brand

CAPTIONS = {
    "Table": re.compile(r"(?:Table|表) ?\d* ?[:：]\s*"),
    "Figure": re.compile(r"(?:Figure|Chart|图) ?\d* ?[:：]\s*"),
}
CHINESE = {"Table": "表", "Figure": "图"}
REMARK = re.compile(r"(Sources?|Notes?|(资料|数据)?来源|注)[:：]")
NAME = re.compile(r" ?\{#([^\s{}]+)\}\s*$")
NUMBER = re.compile(r"[-+−(]?[$€£¥]?[-−]?\d[\d.,' ]* ?(%|[kKMB×x€]|[万亿]?元?|pp|个百分点)\)?|[-–—]?|n/a")


@dataclass(frozen=True)
class Drawing:
    brand: Brand
    # Of the Markdown file, which paths are relative to.
    folder: Path
    chart_format: str
    # In inches.
    chart_size: tuple[float, float]

    def locate(self, name: str) -> Path:
        return self.folder / name if (self.folder / name).exists() else Path(name)


def make_figures(body: HtmlElement, drawing: Drawing) -> None:
    """Each becomes a <figure> whose <img> has its natural `width` in CSS pixels, and whose `title` is its caption."""
    makers: dict[str, Callable[[str, Drawing], HtmlElement]] = {
        "chart": make_chart,
        "mermaid": make_diagram,
        "metrics": make_metrics,
    }
    for image in body.findall(".//img"):
        image.attrib.update(read_picture(drawing.locate(unquote(image.get("src")))))
        parent = image.getparent()
        if parent.tag == "p" and not parent.text_content().strip():
            parent.addprevious(E.figure(E.img(dict(image.attrib)), title=image.get("alt", "")))
            image.drop_tree()
            if not len(parent):
                parent.drop_tree()
    for block in body.findall(".//x-block"):
        try:
            figure = makers[block.get("kind")](block.text or "", drawing)
        except (Problem, json.JSONDecodeError) as problem:
            raise Problem(f"The {block.get('kind')} block on line {block.get('line')}: {problem}") from None
        figure.set("data-line", block.get("line"))
        put_in_place_of(block, figure)
    for table in body.findall(".//table"):
        lay_out_columns(table)


def embedded(content: bytes, kind: str, width: float) -> dict[str, str]:
    return {"src": f"data:image/{kind};base64,{b64encode(content).decode()}", "width": str(round(width))}


def picture_of(address: str) -> BytesIO:
    """What `embedded` was given."""
    return BytesIO(b64decode(address.partition(",")[2]))


def read_picture(path: Path) -> dict[str, str]:
    try:
        original = Image.open(path)
    except (FileNotFoundError, UnidentifiedImageError):
        raise Problem(f"{path} is not a PNG or JPEG file here. Download or convert it first.") from None
    kind, mode = ("jpeg", "RGB") if original.format == "JPEG" else ("png", "RGBA")
    picture = ImageOps.exif_transpose(original).convert(mode)
    picture.thumbnail((2400, 2400))
    content = BytesIO()
    picture.save(content, kind, quality=90)
    return embedded(content.getvalue(), kind, picture.width)


def make_chart(source: str, drawing: Drawing) -> HtmlElement:
    spec = json.loads(source)
    # As a caption it is text, which can be searched and edited.
    title = str(spec.pop("title", "")) if isinstance(spec, dict) else ""
    content = draw(to_chart(spec, drawing.locate), drawing.chart_format, drawing.chart_size, drawing.brand)
    kind = "svg+xml" if drawing.chart_format == "svg" else "png"
    image = E.img(embedded(content, kind, drawing.chart_size[0] * 96), alt=title)
    return E.figure({"class": "chart"}, image, title=title)


def make_diagram(source: str, drawing: Drawing) -> HtmlElement:
    content = draw_diagram(source, drawing.brand)
    # At four fifths, its text is as large as a table's.
    image = E.img(embedded(content, "png", Image.open(BytesIO(content)).width / ZOOM * 0.8), alt=source)
    return E.figure({"class": "diagram"}, image, title="")


def make_metrics(source: str, _drawing: Drawing) -> HtmlElement:
    lines = [line.strip().strip("|") for line in source.replace("｜", "|").splitlines() if line.strip()]
    rows = [[part.strip() for part in line.split("|")] for line in lines]
    if not 0 < len(rows) <= 4 or any(len(row) not in (2, 3) for row in rows):
        raise Problem("Write one to four lines such as `12.4% | Growth` or `12.4% | Growth | against 2024`.")
    cards = (
        E.div(E.dt(label, *([E.br(), *remark] if remark else [])), E.dd(figure)) for figure, label, *remark in rows
    )
    return E.dl({"class": "metrics"}, *cards)


def lay_out_columns(table: HtmlElement) -> None:
    """Gives each column a `width` in letters, and sets figures to the right. The first column holds labels."""
    widths = E.colgroup()
    for index, cells in enumerate(zip(*table.iter("tr"), strict=True)):
        head, *texts = (cell.text_content().strip() for cell in cells)
        longest = 24 if any(cell.findall(".//img") for cell in cells) else max(map(width_of, texts), default=0)
        word = max(map(width_of, re.findall(r"[!-~]+", " ".join([head, *texts]))), default=0)
        widths.append(E.col(width=str(max(min(longest, 36), min(word, 24), min(width_of(head), 14)) + 4)))
        if index > 0 and all(map(NUMBER.fullmatch, texts)):
            for cell in cells:
                cell.set("class", "figure")
                cell.set("style", cell.get("style", "text-align:right"))
    table.insert(0, widths)


def caption_figures(body: HtmlElement, chinese: bool) -> None:
    """A caption comes before what it names, with a <span class="number">. A remark on its source comes after."""
    counts: Counter[str] = Counter()
    names: dict[str, HtmlElement] = {}
    for figure in body.xpath(".//figure | .//table"):
        kind = "Table" if figure.tag == "table" else "Figure"
        caption = take_caption(figure, kind)
        after = figure.getnext()
        if after is not None and after.tag == "p" and REMARK.match(after.text_content()):
            after.set("class", "remark")
        if caption is None:
            continue
        counts[kind] += 1
        label = f"{CHINESE[kind] if chinese else kind}\u00a0{counts[kind]}"
        number = E.span({"class": "number"}, label, id=f"{kind.lower()}-{counts[kind]}")
        if name := take_name(caption):
            if name in names:
                raise Problem(f"Two captions are named {{#{name}}}. Give each its own name.")
            names[name] = number
        number.tail, caption.text = "\u2002" + (caption.text or ""), None
        caption.insert(0, number)
        caption.set("class", "caption")
        figure.addprevious(caption)
    for mark in body.findall(".//x-see"):
        if mark.text not in names:
            raise Problem(f"[#{mark.text}] refers to nothing. End a caption with {{#{mark.text}}}.")
        target = names[mark.text]
        put_in_place_of(mark, E.a({"class": "see"}, target.text, href=f"#{target.get('id')}"))


def take_caption(figure: HtmlElement, kind: str) -> HtmlElement | None:
    own = figure.attrib.pop("title", "")
    for written in (figure.getprevious(), figure.getnext()):
        if written is None or written.tag != "p" or not (match := CAPTIONS[kind].match(written.text or "")):
            continue
        following = written.getnext()
        if following is figure or following is None or following.tag != figure.tag:
            written.text = written.text[match.end() :]
            return written
    return E.p(CAPTIONS[kind].sub("", own, 1) if CAPTIONS[kind].match(own) else own) if own else None


def take_name(caption: HtmlElement) -> str:
    owner, side = (caption[-1], "tail") if len(caption) else (caption, "text")
    match = NAME.search(getattr(owner, side) or "")
    if match:
        setattr(owner, side, match.string[: match.start()])
    return match[1] if match else ""
