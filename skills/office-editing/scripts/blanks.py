"""The {{blanks}} of a template."""

import re
from collections.abc import Iterable
from typing import Any

from common import Problem
from office_package import Element, select
from paragraphs import Match, paragraphs_in, text_of
from writer import Writer, copy_of

BLANK = re.compile(r"\{\{\s*([^{}\s][^{}]{0,80}?)\s*\}\}")


class Blanks:
    """`{{items.price}}` stands in a row that is repeated for each object of the list `items`."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values
        self.used: set[str] = set()
        self.missing: dict[str, None] = {}

    def list_in(self, texts: Iterable[str]) -> list[dict[str, Any]] | None:
        """The values for each copy of a row with these texts, if it is one to repeat."""
        for name in (found[1].partition(".")[0] for text in texts for found in BLANK.finditer(text)):
            if isinstance(items := self.values.get(name), list):
                self.used.add(name)
                return [{name: item} for item in items]
        return None

    def value(self, name: str, item: dict[str, Any] | None = None) -> Any:
        found: Any = self.values | (item or {})
        steps = [name] if name in found else name.split(".")
        for step in steps:
            if not isinstance(found, dict) or step not in found:
                self.missing[name] = None
                return ""
            found = found[step]
        if isinstance(found, list | dict):
            raise Problem(f"{{{{{name}}}}} takes text or a number. A list needs a row of a table, which it repeats.")
        self.used.add(steps[0])
        return found

    def text(self, name: str, item: dict[str, Any] | None = None) -> str:
        value = self.value(name, item)
        return "" if value is None else str(value)

    def check(self) -> None:
        if self.missing:
            raise Problem(f'These blanks have no value: {", ".join(self.missing)}. Give "" to leave one empty.')
        if unused := [name for name in self.values if name not in self.used]:
            raise Problem(f'The file has no blank for: {", ".join(unused)}. For other text, use "replace".')

    def fill(self, roots: list[Element], writer: Writer) -> None:
        """In Word or PowerPoint."""
        todo: dict[Element, dict[str, Any] | None] = dict.fromkeys(paragraphs_in(*roots))
        for row in (row for root in roots for row in select(root, "//w:tr[not(.//w:tr)] | //a:tr")):
            if (items := self.list_in(map(text_of, paragraphs_in(row)))) is None:
                continue
            for item in items:
                row.addprevious(added := copy_of(row))
                self.fill_paragraphs(dict.fromkeys(paragraphs_in(added), item), Writer())
                writer.add_block(added)
            for paragraph in paragraphs_in(row):
                del todo[paragraph]
            writer.delete_block(row)
        self.fill_paragraphs(todo, writer)

    def fill_paragraphs(self, items: dict[Element, dict[str, Any] | None], writer: Writer) -> None:
        for paragraph, item in items.items():
            for found in reversed(list(BLANK.finditer(text_of(paragraph)))):
                writer.overwrite(Match(paragraph, *found.span()), self.text(found[1], item))
