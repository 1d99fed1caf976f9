"""What lies on top of a sheet: charts, pictures, shapes and comments."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .model import Remark, letters, parse_area
from .package import Link, Package, attribute, rich_text


def drawn_on(package: Package, sheet: str) -> Iterator[Remark]:
    for member in package.targets(sheet, "drawing"):
        links = package.links(member)
        for anchor in package.xml(member):
            row = int(anchor.findtext(".//{*}from/{*}row") or 0) + 1
            place = f"{letters(int(anchor.findtext('.//{*}from/{*}col') or 0))}{row}"
            for shape in shapes_in(anchor):
                yield describe(package, shape, links, row, place)
    for link in package.links(sheet).values():
        if link.kind in ("oleObject", "package"):
            yield Remark(1, "an embedded file", member=link.target)
        elif link.kind == "ctrlProp":
            yield describe_control(package.xml(link.target))


def shapes_in(parent: Element) -> Iterator[Element]:
    for child in parent:
        tag = child.tag.rpartition("}")[2]
        if tag in ("sp", "pic", "graphicFrame"):
            yield child
        elif tag != "Fallback":
            yield from shapes_in(child)


def describe(package: Package, shape: Element, links: dict[str, Link], row: int, place: str) -> Remark:
    alternative = attribute(shape.find(".//{*}cNvPr"), "descr")
    about = f' "{alternative}"' if alternative else ""
    if chart := links.get(attribute(shape.find(".//{*}chart"), "id")):
        root = package.xml(chart.target)
        title = words_of(root.find("{*}chart/{*}title"))
        sources = [source.text or "" for source in root.iterfind(".//{*}val//{*}f")]
        drawn = f", of {', '.join(sources[:6]).replace('$', '')}" if sources else ""
        return Remark(row, f"""a chart{f' "{title}"' if title else about} at {place}{drawn}""")
    if shape.tag.endswith("}pic"):
        picture = links.get(attribute(shape.find(".//{*}blip"), "embed"))
        return Remark(row, f"a picture{about} at {place}", member=picture.target if picture else None)
    if text := words_of(shape):
        return Remark(row, f"Text box at {place}: {text}", is_shown=True)
    return Remark(row, f"a {'shape' if shape.tag.endswith('}sp') else 'diagram or slicer'}{about} at {place}")


def describe_control(control: Element) -> Remark:
    kind, cell = control.get("objectType", "control"), control.get("fmlaLink", "").replace("$", "")
    state = {"Checked": ", ticked", "Mixed": ", partly ticked"}.get(control.get("checked", ""), ", not ticked")
    linked = f", linked to {cell}" if cell else ""
    return Remark(1, f"a form's {kind}{state if kind in ('CheckBox', 'Radio') else ''}{linked}")


def words_of(element: Element | None) -> str:
    paragraphs = element.iterfind(".//{*}p") if element is not None else ()
    return " ".join("".join(run.text or "" for run in line.iterfind(".//{*}t")) for line in paragraphs).strip()


def comments_on(package: Package, sheet: str) -> Iterator[Remark]:
    said = [
        (comment.get("ref", ""), comment.findtext("{*}text", ""))
        for member in package.targets(sheet, "threadedComment")
        for comment in package.xml(member)
    ]
    # Each thread is also stored as a note, for older programs.
    threads = {place for place, _ in said}
    said += [
        (note.get("ref", ""), rich_text(text))
        for member in package.targets(sheet, "comments")
        for note in package.xml(member).iterfind("{*}commentList/{*}comment")
        for text in note.iterfind("{*}text")
        if note.get("ref") not in threads
    ]
    for place, words in said:
        if area := parse_area(place):
            yield Remark(area.top, f"Comment on {place}: {' '.join(words.split())}", is_shown=True)
