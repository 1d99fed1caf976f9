"""Changes to a PowerPoint file."""

import copy
import io
from pathlib import Path
from typing import Any

from blanks import Blanks
from common import Problem
from office_package import Element, make, remove, select, tag
from paragraphs import LOOKALIKES, Match, find, paragraphs_in, text_of
from PIL import Image
from slide_charts import set_chart_data
from slide_list import SlideList, slides_of
from slide_notes import notes_of
from writer import Writer, paragraph_like, row_like

EMU_PER_POINT = 12700
SHAPES = "//p:sp | //p:pic | //p:graphicFrame | //p:cxnSp | //p:grpSp"


def name_of(shape: Element) -> str:
    return "".join(select(shape, "*/p:cNvPr/@name"))


def words_of(shape: Element) -> str:
    return "\n".join(map(text_of, paragraphs_in(shape)))


class DeckEditor(SlideList):
    writer = Writer()

    def roots(self, slide: int | str | None) -> list[Element]:
        parts = list(slides_of(self.package).values()) if slide is None else [self.part(slide)]
        notes = [notes for part in parts for notes in self.package.linked(part, "notesSlide")]
        return [self.package.xml(part) for part in parts + notes]

    def shape(self, slide: int | str, wanted: str | None, kind: str = SHAPES) -> Element:
        """By its name, as "title", or by some of its text. The only one of its kind needs none."""
        shapes = [
            one for one in select(self.package.xml(self.part(slide)), kind) if not select(one, "ancestor::mc:Fallback")
        ]
        key = (wanted or "").translate(LOOKALIKES)
        found = (
            [one for one in shapes if wanted is None or name_of(one) == wanted]
            or [
                one
                for one in shapes
                if wanted == "title" and select(one, "*/p:nvPr/p:ph[@type = 'title' or @type = 'ctrTitle']")
            ]
            or [one for one in shapes if one.tag != tag("p:grpSp") and key in words_of(one).translate(LOOKALIKES)]
        )
        if len(found) != 1:
            listed = "; ".join(
                f'"{name_of(one)}" ({" ".join(words_of(one).split())[:40] or "no text"})' for one in found or shapes
            )
            raise Problem(
                f'On slide {slide}, {len(found)} shapes fit. Give "shape" as a name or some text: '
                f"{listed or 'it has none of that kind'}."
            )
        return found[0]

    def do_replace(
        self, old: str, new: str, slide: int | str | None = None, all: bool = False, where: str | int | None = None
    ) -> None:
        for match in reversed(find(paragraphs_in(*self.roots(slide)), old, every=all, where=where)):
            self.writer.replace(match, old, new)

    def do_set_text(self, slide: int | str, shape: str, text: str) -> None:
        target = self.shape(slide, shape, "//p:sp")
        if not select(target, "p:txBody"):
            body = make("p:txBody", None, make("a:bodyPr"), make("a:p"))
            select(target, "p:spPr | p:style")[-1].addnext(body)
        self.write_lines(target, text)

    def do_set_notes(self, slide: int | str, text: str) -> None:
        self.write_lines(notes_of(self.package, self.part(slide)), text)

    def write_lines(self, shape: Element, text: str) -> None:
        """A paragraph for each line, a level deeper for each two spaces before it, like the old ones of that level."""
        old = paragraphs_in(shape)
        for index, line in enumerate(text.split("\n")):
            level, words = min(8, (len(line) - len(line.lstrip(" "))) // 2), line.lstrip(" ")
            alike = [one for one in old if select(one, "a:pPr/@lvl[. > 0]") == ([str(level)] if level else [])]
            same = [one for one in alike if text_of(one) == words]
            model = (same or [one for one in alike if one in old[index : index + 1]] or alike[-1:] or old)[0]
            new = copy.deepcopy(model) if same else paragraph_like(model, words)
            if not alike:
                remove(*select(new, "a:pPr"))
                new.insert(0, make("a:pPr", {"lvl": level}))
            old[0].addprevious(new)
        remove(*old)

    def do_set_cell(self, slide: int | str, row: str, column: int, text: str, where: str | int | None = None) -> None:
        cells = select(self.row(slide, row, where), "a:tc[not(@hMerge)]")
        if not 1 <= column <= len(cells):
            raise Problem(f"That row has {len(cells)} cells, so there is no column {column}.")
        first, *rest = paragraphs_in(cells[column - 1])
        self.writer.overwrite(Match(first, 0, len(text_of(first))), text)
        remove(*rest)

    def do_insert_row(self, slide: int | str, after: str, cells: list[Any], where: str | int | None = None) -> None:
        model = self.row(slide, after, where)
        model.addnext(row_like(model, cells))

    def do_delete_row(self, slide: int | str, row: str, where: str | int | None = None) -> None:
        target = self.row(slide, row, where)
        if len(select(target, "../a:tr")) == 1:
            raise Problem('That is the only row. Use "delete_shape".')
        remove(target)

    def row(self, slide: int | str, text: str, where: str | int | None) -> Element:
        paragraphs = select(self.package.xml(self.part(slide)), "//a:tr//a:p")
        return select(find(paragraphs, text, where=where)[0].paragraph, "ancestor::a:tr")[0]

    def do_set_chart(
        self, slide: int | str, series: dict[str, Any], labels: list[Any] | None = None, shape: str | None = None
    ) -> None:
        [key] = select(self.shape(slide, shape, "//p:graphicFrame[.//c:chart]"), ".//c:chart/@r:id")
        chart = next(link.part for link in self.package.links(self.part(slide)) if link.id == key)
        set_chart_data(self.package, chart, series, labels)

    def do_set_picture(self, slide: int | str, file: str, shape: str | None = None) -> None:
        """It fills the old one's frame, and is cropped to that shape."""
        picture, content = self.shape(slide, shape, "//p:pic"), Path(file).read_bytes()
        image = Image.open(io.BytesIO(content))
        if image.format not in ("PNG", "JPEG", "GIF"):
            raise Problem(f"{file} must be a PNG, JPEG or GIF picture.")
        part = self.package.add(f"ppt/media/image1.{image.format.lower()}", content, f"image/{image.format.lower()}")
        [fill], (_, _, width, height) = select(picture, "p:blipFill"), self.frame(slide, picture)
        wider = image.width / image.height / (width / height)
        sides, share = ("lr", 1 - 1 / wider) if wider > 1 else ("tb", 1 - wider)
        crop = make("a:srcRect", dict.fromkeys(sides, round(share * 50_000)))
        blip = make("a:blip", {"r:embed": self.package.link(self.part(slide), part, "image")})
        fill[:] = [blip, crop, make("a:stretch", None, make("a:fillRect"))]
        select(picture, "*/p:cNvPr")[0].attrib.pop("descr", None)
        self.drop_unused(slide)

    def do_place(
        self,
        slide: int | str,
        shape: str,
        left: float | None = None,
        top: float | None = None,
        width: float | None = None,
        height: float | None = None,
    ) -> None:
        target = self.shape(slide, shape)
        pairs = zip((left, top, width, height), self.frame(slide, target), strict=True)
        x, y, cx, cy = (old if new is None else round(new * EMU_PER_POINT) for new, old in pairs)
        if min(cx, cy) < 0:
            raise Problem("A width or a height cannot be negative.")
        if not select(target, "p:xfrm | */a:xfrm"):
            select(target, "p:spPr")[0].insert(0, make("a:xfrm"))
        select(target, "p:xfrm | */a:xfrm")[0][:2] = [
            make("a:off", {"x": x, "y": y}),
            make("a:ext", {"cx": cx, "cy": cy}),
        ]

    def frame(self, slide: int | str, shape: Element) -> list[int]:
        """A placeholder may have that of its layout, or of the master."""
        [layout] = self.package.linked(self.part(slide), "slideLayout")
        index, role = ("".join(select(shape, f"*/p:nvPr/p:ph/@{name}")) for name in ("idx", "type"))
        owners = [shape, *select(self.package.xml(layout), "//*[*/p:nvPr/p:ph[string(@idx) = $at]]", at=index)]
        for master in map(self.package.xml, self.package.linked(layout, "slideMaster")):
            owners += select(
                master,
                "//*[*/p:nvPr/p:ph[@type = $role]]",
                role="title" if "itle" in role and not index else role or "body",
            )
        for frame in (frame for owner in owners for frame in select(owner, "p:xfrm | */a:xfrm")):
            return [int(frame[at].get(name)) for at, name in ((0, "x"), (0, "y"), (1, "cx"), (1, "cy"))]
        raise Problem(f'"{name_of(shape)}" has no place on the slide.')

    def do_delete_shape(self, slide: int | str, shape: str) -> None:
        target = self.shape(slide, shape)
        if select(target, "//p:spTgt[@spid = $id]", id=select(target, "*/p:cNvPr/@id")[0]):
            raise Problem(f'"{name_of(target)}" is animated, and PowerPoint would call the slide damaged without it.')
        remove(*select(target, "ancestor::mc:AlternateContent") or [target])
        self.drop_unused(slide)

    def drop_unused(self, slide: int | str) -> None:
        used = select(self.package.xml(part := self.part(slide)), "//@r:*")
        for link in self.package.links(part):
            if link.kind in ("image", "chart") and link.id not in used:
                self.package.unlink(link)

    def do_fill(self, values: dict[str, Any]) -> None:
        blanks = Blanks(values)
        blanks.fill(self.roots(None), self.writer)
        blanks.check()
