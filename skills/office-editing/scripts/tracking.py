"""Word's tracked changes and comments."""

import copy
import itertools
from datetime import UTC, datetime

from office_package import Element, Package, make, remove, select, tag
from paragraphs import Match, isolate, new_runs, paragraphs_in, runs_of
from writer import Writer

COMMENTS_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
DELETED = {tag("w:t"): tag("w:delText"), tag("w:instrText"): tag("w:delInstrText")}


class Tracker(Writer):
    def __init__(self, roots: list[Element], author: str) -> None:
        taken = [int(key) for root in roots for key in select(root, "//@w:id") if key.isdecimal()]
        self.ids = itertools.count(max(taken, default=0) + 1)
        self.stamp = {"w:author": author, "w:date": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}

    def mark(self, name: str, *children: Element) -> Element:
        return make(name, {"w:id": next(self.ids), **self.stamp}, *children)

    def insert(self, after: Element, runs: list[Element]) -> None:
        if not runs:
            return
        # One insertion cannot lie in another, so the earlier one is cut in two.
        if (earlier := after.getparent()).tag in (tag("w:ins"), tag("w:moveTo")):
            if rest := list(after.itersiblings()):
                second = earlier.makeelement(earlier.tag, {**earlier.attrib, tag("w:id"): str(next(self.ids))})
                second.extend(rest)
                earlier.addnext(second)
            after = earlier
        after.addnext(self.mark("w:ins", *runs))

    def delete(self, runs: list[Element]) -> None:
        deletion = None
        for run in runs:
            if deletion is None or run.getprevious() is not deletion:
                run.addprevious(deletion := self.mark("w:del"))
            deletion.append(run)
            for piece in run:
                piece.tag = DELETED.get(piece.tag, piece.tag)

    def add_block(self, block: Element) -> None:
        self.mark_block(block, "w:ins")
        for run in (run for paragraph in paragraphs_in(block) for run in runs_of(paragraph)):
            run.addprevious(insertion := self.mark("w:ins"))
            insertion.append(run)

    def delete_block(self, block: Element) -> None:
        for paragraph in paragraphs_in(block):
            self.delete(runs_of(paragraph))
        if not select(block, "w:pPr/w:sectPr"):
            self.mark_block(block, "w:del")

    def mark_block(self, block: Element, name: str) -> None:
        if block.tag == tag("w:tr"):
            child(block, "w:trPr", len(select(block, "w:tblPrEx"))).append(self.mark(name))
        for paragraph in paragraphs_in(block):
            properties = child(paragraph, "w:pPr", 0)
            end = child(properties, "w:rPr", len(properties) - len(select(properties, "w:sectPr | w:pPrChange")))
            end.insert(len(select(end, "w:ins")), self.mark(name))

    def comment(self, package: Package, match: Match, text: str) -> None:
        if not package.linked(package.main, "comments"):
            package.link(package.main, package.add("word/comments.xml", make("w:comments"), COMMENTS_TYPE), "comments")
        note = self.mark("w:comment")
        for line in text.split("\n"):
            note.append(paragraph := make("w:p"))
            paragraph.extend(new_runs(paragraph, line, None))
        note[0].insert(0, make("w:r", None, make("w:annotationRef")))
        package.xml(package.linked(package.main, "comments")[0]).append(note)
        key, runs = {"w:id": note.get(tag("w:id"))}, isolate(match)
        # Outside any tracked change, so that rejecting that does not take the comment along.
        first, last = ((select(run, "parent::w:ins") or [run])[0] for run in (runs[0], runs[-1]))
        first.addprevious(make("w:commentRangeStart", key))
        last.addnext(make("w:r", None, make("w:commentReference", key)))
        last.addnext(make("w:commentRangeEnd", key))


def child(parent: Element, name: str, index: int) -> Element:
    if parent.find(tag(name)) is None:
        parent.insert(index, make(name))
    return parent.find(tag(name))


def settle(root: Element, *, accept: bool) -> None:
    """Accepts or rejects every tracked change."""
    going, staying = ("w:del", "w:moveFrom"), ("w:ins", "w:moveTo")
    if not accept:
        going, staying = staying, going
    for name in going:
        remove(*select(root, f"//w:tr[w:trPr/{name}]"))
        remove(*select(root, f"//{name}[not(parent::w:rPr)]"))
        for paragraph in select(root, f"//w:p[w:pPr/w:rPr/{name}]"):
            join_with_next(paragraph)
    remove(*select(root, "//w:tbl[not(.//w:tr)]"))
    for mark in select(root, " | ".join(f"//{name}" for name in (*going, *staying))):
        for content in list(mark):
            mark.addprevious(content)
        remove(mark)
    for kept, deleted in DELETED.items():
        for piece in list(root.iter(deleted)):
            piece.tag = kept
    remove(
        *select(root, "//w:*[starts-with(local-name(), 'moveFromRange') or starts-with(local-name(), 'moveToRange')]")
    )
    for change in select(root, "//w:*[contains(local-name(), 'PrChange') or self::w:tblGridChange]"):
        properties = change.getparent()
        remove(change)
        if not accept and len(change):
            remove(
                *select(properties, "*[not(self::w:rPr or self::w:sectPr or contains(local-name(), 'erReference'))]")
            )
            at = len(select(properties, "w:headerReference | w:footerReference"))
            properties[at:at] = map(copy.deepcopy, change[0])


def join_with_next(paragraph: Element) -> None:
    content = select(paragraph, "*[not(self::w:pPr)]")
    if following := select(paragraph, "following-sibling::*[self::w:p or self::w:tbl][1][self::w:p]"):
        at = len(select(following[0], "w:pPr"))
        following[0][at:at] = content
        remove(paragraph)
    elif not content:
        Writer().delete_block(paragraph)
