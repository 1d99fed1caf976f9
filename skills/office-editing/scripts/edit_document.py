"""Changes to a Word file."""

from typing import Any

from blanks import Blanks
from common import Problem
from office_package import Element, Package, make, remove, select, tag
from paragraphs import Match, find, is_fallback, paragraphs_in, placed_runs, text_of
from tracking import Tracker, child, settle
from writer import Writer, paragraph_like, row_like

NOTES, DRAWN = ("footnote", "endnote", "comment"), ("image", "chart", "oleObject", "package")


def stories_of(package: Package) -> list[str]:
    return [package.main, *package.linked(package.main, "header", "footer", "footnotes", "endnotes")]


class DocumentEditor:
    def __init__(self, package: Package, author: str, *, track: bool) -> None:
        self.package = package
        self.roots = [package.xml(part) for part in stories_of(package)]
        comments = [package.xml(part) for part in package.linked(package.main, "comments")]
        self.tracker = Tracker(self.roots + comments, author)
        # Whoever turned tracking on in the file expects to see every change.
        settings = [package.xml(part) for part in package.linked(package.main, "settings")]
        is_on = any(select(root, "w:trackRevisions[not(@w:val = '0' or @w:val = 'false')]") for root in settings)
        self.writer = self.tracker if track or is_on else Writer()
        self.at_first = self.references()

    def references(self) -> set[tuple[str, str, str]]:
        """Each as the part that it stands in, what it leads to, and the id."""
        found = set()
        for part, root in zip(stories_of(self.package), self.roots, strict=True):
            found |= {(part, "link", str(key)) for key in select(root, "//@r:*")}
            found |= {("", kind, str(key)) for kind in NOTES for key in select(root, f"//w:{kind}Reference/@w:id")}
        return found

    def finish(self) -> list[str]:
        """What only deleted text led to must not travel with the file."""
        package = self.package
        for part, kind, key in self.at_first - self.references():
            if kind == "link":
                for link in (link for link in package.links(part) if link.id == key and link.kind in DRAWN):
                    package.unlink(link)
                continue
            for notes in package.linked(package.main, f"{kind}s"):
                remove(*select(package.xml(notes), "*[@w:id = $id]", id=key))
            for root in self.roots if kind == "comment" else ():
                remove(*select(root, "(//w:commentRangeStart | //w:commentRangeEnd)[@w:id = $id]", id=key))
        return []

    def paragraph(self, text: str, where: str | int | None) -> Match:
        """A table of contents repeats the headings, but is never what is meant."""
        listed = "w:pPr/w:pStyle[starts-with(@w:val, 'TOC')] | w:hyperlink[starts-with(@w:anchor, '_Toc')]"
        own = [one for one in paragraphs_in(*self.roots) if not select(one, listed)]
        return find(own, text, where=where)[0]

    def do_replace(self, old: str, new: str, all: bool = False, where: str | int | None = None) -> None:
        matches = find(paragraphs_in(*self.roots), old, every=all, where=where)
        for match in reversed(matches):
            release(match)
            self.writer.replace(match, old, new)

    def do_insert(
        self,
        text: str,
        after: str | None = None,
        before: str | None = None,
        style: str | None = None,
        where: str | int | None = None,
    ) -> None:
        if (after is None) == (before is None):
            raise Problem('Give either "after" or "before", with some text of a paragraph.')
        model = last = self.paragraph(after or before or "", where).paragraph
        # The text that follows a heading is not a heading.
        onward = select(self.styles(), "w:style[@w:styleId = $id]/w:next/@w:val", id=style_of(model))
        key = self.style_named(style) if style else onward[0] if onward and onward[0] != style_of(model) else None
        for line in text.split("\n"):
            blank = make("w:p", None, make("w:pPr", None, make("w:pStyle", {"w:val": key})))
            new = paragraph_like(blank if key else model, line)
            (model.addprevious if after is None else last.addnext)(new)
            self.writer.add_block(last := new)

    def do_delete(self, paragraph: str, where: str | int | None = None) -> None:
        self.writer.delete_block(self.paragraph(paragraph, where).paragraph)

    def do_insert_row(self, after: str, cells: list[Any], where: str | int | None = None) -> None:
        model = self.row(after, where)
        model.addnext(row := row_like(model, cells))
        self.writer.add_block(row)

    def do_delete_row(self, row: str, where: str | int | None = None) -> None:
        self.writer.delete_block(self.row(row, where))
        remove(*select(self.roots[0], "//w:tbl[not(.//w:tr)]"))

    def do_set_cell(self, row: str, column: int, text: str, where: str | int | None = None) -> None:
        cells = select(self.row(row, where), "w:tc | w:sdt/w:sdtContent/w:tc")
        if not 1 <= column <= len(cells):
            raise Problem(f"That row has {len(cells)} cells, so there is no column {column}.")
        self.overwrite(paragraphs_in(cells[column - 1]), text)

    def do_comment(self, on: str, text: str, where: str | int | None = None) -> None:
        match = self.paragraph(on, where)
        if select(match.paragraph, "ancestor::w:hdr | ancestor::w:ftr | ancestor::w:txbxContent"):
            raise Problem("Word takes no comment in a header, a footer or a text box. Put it on the text nearby.")
        self.tracker.comment(self.package, match, text)

    def do_accept_changes(self) -> None:
        for root in self.roots:
            settle(root, accept=True)

    def do_reject_changes(self) -> None:
        for root in self.roots:
            settle(root, accept=False)

    def do_fill(self, values: dict[str, Any]) -> None:
        blanks = Blanks(values)
        for control in (control for root in self.roots for control in select(root, "//w:sdt")):
            names = select(control, "w:sdtPr/w:tag/@w:val | w:sdtPr/w:alias/@w:val")
            if name := next((name for name in names if name in values), None):
                self.fill_control(control, blanks.value(name))
        blanks.fill(self.roots, self.writer)
        blanks.check()

    def fill_control(self, control: Element, value: object) -> None:
        text = "" if value is None else str(value)
        for box in select(control, "w:sdtPr/*[local-name() = 'checkbox']/*[local-name() = 'checked']"):
            if not isinstance(value, bool):
                raise Problem(f'A tick box takes true or false, not "{text}".')
            box.set(box.tag.replace("checked", "val"), str(int(value)))
            text = "☒" if value else "☐"
        unbind(control)
        content = child(control, "w:sdtContent", len(control))
        # A control within a line holds runs as a paragraph does, so it stands in for one.
        if not (paragraphs := paragraphs_in(content)):
            content.tag, paragraphs = tag("w:p"), [content]
        self.overwrite(paragraphs, text)
        content.tag = tag("w:sdtContent")

    def overwrite(self, paragraphs: list[Element], text: str) -> None:
        first, *rest = paragraphs
        release(whole := Match(first, 0, len(text_of(first))))
        self.writer.overwrite(whole, text)
        for paragraph in rest:
            self.writer.delete_block(paragraph)

    def row(self, text: str, where: str | int | None) -> Element:
        in_tables = [
            one for one in paragraphs_in(*self.roots) if select(one, "ancestor::w:tr") and not is_fallback(one)
        ]
        return select(find(in_tables, text, where=where)[0].paragraph, "ancestor::w:tr[1]")[0]

    def styles(self) -> Element:
        return next(
            (self.package.xml(part) for part in self.package.linked(self.package.main, "styles")), make("w:styles")
        )

    def style_named(self, name: str) -> str:
        styles = select(self.styles(), "w:style[@w:type = 'paragraph']/w:name")
        keys = {one.get(tag("w:val")).casefold(): str(one.getparent().get(tag("w:styleId"))) for one in styles}
        if name.casefold() not in keys:
            raise Problem(f'The file has no style "{name}". It has: {", ".join(keys)}.')
        return keys[name.casefold()]


def style_of(paragraph: Element) -> str:
    return "".join(select(paragraph, "w:pPr/w:pStyle/@w:val"))


def release(match: Match) -> None:
    for run, start, end in placed_runs(match.paragraph):
        if start < match.end and end > match.start:
            for control in select(run, "ancestor::w:sdt[1]"):
                unbind(control)


def unbind(control: Element) -> None:
    """On opening, Word would put back the control's prompt, or the data that it is bound to."""
    remove(*select(control, "w:sdtPr/w:showingPlcHdr | w:sdtPr/*[local-name() = 'dataBinding']"))
    remove(*select(control, "w:sdtContent//w:rStyle[@w:val = 'PlaceholderText']"))
