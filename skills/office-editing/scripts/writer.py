"""Changes to paragraphs and to the rows of tables, in Word and PowerPoint alike."""

import copy
from collections.abc import Sequence

from common import Problem
from office_package import Element, make, remove, select, tag
from paragraphs import Match, differences, is_word, isolate, new_runs, paragraphs_in, placed_runs, run_text, runs_of


class Writer:
    """Changes text outright. `Tracker` records the changes instead."""

    def replace(self, match: Match, old: str, new: str) -> None:
        """Words that stay keep their runs, and with them their format, links and comments."""
        for start, end, text in differences(old, new):
            self.overwrite(Match(match.paragraph, match.start + start, match.start + end), text)

    def overwrite(self, match: Match, text: str) -> None:
        paragraph, gone = match.paragraph, isolate(match)
        if gone:
            self.insert(gone[-1], new_runs(paragraph, text, gone[0]))
            self.delete(gone)
        elif match.start:
            [before] = isolate(Match(paragraph, match.start - 1, match.start))
            self.insert(before, new_runs(paragraph, text, before))
        else:
            first = next((run for run, _, _ in placed_runs(paragraph)), None)
            ends = select(paragraph, "a:endParaRPr")
            marker = make("w:r")
            (first.addprevious if first is not None else ends[0].addprevious if ends else paragraph.append)(marker)
            self.insert(marker, new_runs(paragraph, text, first))
            remove(marker)

    def insert(self, after: Element, runs: list[Element]) -> None:
        for run in reversed(runs):
            after.addnext(run)

    def delete(self, runs: list[Element]) -> None:
        remove(*runs)

    def add_block(self, block: Element) -> None:
        """Is told of a paragraph or a row that was just put in."""

    def delete_block(self, block: Element) -> None:
        # A cell or a text box needs a paragraph, and one may carry the end of a section.
        is_paragraph = block.tag in (tag("w:p"), tag("a:p"))
        is_needed = not select(
            block, "following-sibling::*[self::w:p or self::a:p] | preceding-sibling::*[1][self::w:p or self::a:p]"
        )
        if is_paragraph and (is_needed or select(block, "w:pPr/w:sectPr")):
            remove(*runs_of(block))
        else:
            remove(block)


def paragraph_like(model: Element, text: str) -> Element:
    """In its style and list, and in the format of most of its text."""
    paragraph = make("w:p" if is_word(model) else "a:p", None, *map(copy.deepcopy, select(model, "w:pPr | a:pPr")))
    remove(*select(paragraph, "w:pPr/w:sectPr | w:pPr/w:pPrChange | w:pPr/w:rPr/w:ins | w:pPr/w:rPr/w:del"))
    like = max(runs_of(model), key=lambda run: len(run_text(run)), default=None)
    paragraph.extend(new_runs(model, text, like))
    remove(*select(paragraph, ".//a:hlinkClick"))
    return paragraph


def row_like(model: Element, texts: Sequence[object]) -> Element:
    row = copy_of(model)
    cells = select(row, "w:tc | a:tc[not(@hMerge)]/a:txBody")
    if len(texts) != len(cells):
        raise Problem(f"That row has {len(cells)} cells, but {len(texts)} were given.")
    for cell, text in zip(cells, texts, strict=True):
        new = paragraph_like(paragraphs_in(cell)[0], "" if text is None else str(text))
        remove(*select(cell, "w:p | w:tbl | w:sdt | a:p"))
        cell.append(new)
    return row


def copy_of(row: Element) -> Element:
    """Without what must be unique in a file."""
    made = copy.deepcopy(row)
    remove(*select(made, ".//w:bookmarkStart | .//w:bookmarkEnd | .//w:sdtPr/w:id | a:extLst | w:trPr/w:tblHeader"))
    for element in made.iter():
        for name in [name for name in element.attrib if name.endswith("}paraId")]:
            del element.attrib[name]
    return made
