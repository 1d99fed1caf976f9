"""The text of a Word or PowerPoint paragraph, which the file cuts into runs wherever it likes."""

import copy
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from common import Problem
from office_package import Element, make, remove, select, tag

# One for one, so that places in the text stay the same.
LOOKALIKES = str.maketrans("\u00a0\u202f\u2009\u3000‘’“”‑–−", "    ''\"\"---")
WORD = re.compile(
    r"[0-9A-Za-zÀ-ӿ]+(?:[.,][0-9]+)*|[〇零一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟]+|.", re.DOTALL
)
MOST_COMPARED_WORDS = 2000
TEXTS, PROPERTIES = (tag("w:t"), tag("a:t")), (tag("w:rPr"), tag("a:rPr"))
SIGNS = {tag("w:tab"): "\t", tag("w:br"): "\n", tag("w:cr"): "\n", tag("w:noBreakHyphen"): "-"}


class Match(NamedTuple):
    paragraph: Element
    start: int
    end: int


def is_word(element: Element) -> bool:
    return bool(element.tag.startswith(tag("w:")))


def runs_of(paragraph: Element) -> list[Element]:
    """Without those of a text box inside it, and those that are marked as deleted."""
    if not is_word(paragraph):
        return select(paragraph, "a:r | a:br")
    owners = (tag("w:p"), tag("w:del"), tag("w:moveFrom"))
    return [run for run in paragraph.iter(tag("w:r")) if next(run.iterancestors(*owners)) is paragraph]


def run_text(run: Element) -> str:
    if run.tag == tag("a:br"):
        return "\n"
    # A page break is no text, so that no change of the words around it takes it along.
    pieces = (piece for piece in run if piece.get(tag("w:type")) not in ("page", "column"))
    return "".join(piece.text or "" if piece.tag in TEXTS else SIGNS.get(piece.tag, "") for piece in pieces)


def text_of(paragraph: Element) -> str:
    return "".join(map(run_text, runs_of(paragraph)))


def paragraphs_in(*roots: Element) -> list[Element]:
    return [paragraph for root in roots for paragraph in root.iter(tag("w:p"), tag("a:p"))]


def is_fallback(paragraph: Element) -> bool:
    """Office keeps a second copy of a text box for older programs."""
    return bool(select(paragraph, "ancestor::mc:Fallback"))


def find(
    paragraphs: Sequence[Element], wanted: str, *, every: bool = False, where: str | int | None = None
) -> list[Match]:
    """`where` is some other text of the same paragraph, or of the same row of a table. A number counts the matches."""
    if not wanted:
        raise Problem("The text to look for is empty.")
    pattern = re.compile(re.escape(wanted.translate(LOOKALIKES)))
    texts = {paragraph: text_of(paragraph) for paragraph in paragraphs}
    matches = [
        Match(paragraph, *found.span())
        for paragraph, text in texts.items()
        for found in pattern.finditer(text.translate(LOOKALIKES))
        if not isinstance(where, str) or where.translate(LOOKALIKES) in surroundings(paragraph).translate(LOOKALIKES)
    ]
    shown = [match for match in matches if not is_fallback(match.paragraph)]
    if not matches:
        nearest = get_close_matches(wanted, [text[:500] for text in texts.values()], 1, 0.3)
        hint = f' The nearest is "{nearest[0]}".' if nearest else ""
        beside = f' beside "{where}"' if isinstance(where, str) else ""
        raise Problem(
            f'No paragraph has "{wanted}"{beside}. It must lie within one, without its number or bullet.{hint}'
        )
    if isinstance(where, int):
        if not 1 <= where <= len(shown):
            raise Problem(f'"where" must be from 1 to {len(shown)}, since "{wanted}" is there so many times.')
        return [shown[where - 1], *copies_of(shown[where - 1], matches)]
    if len(shown) > 1 and not every:
        places = "; ".join(f'"{texts[one.paragraph][max(0, one.start - 25) : one.end + 25]}"' for one in shown[:4])
        raise Problem(f'"{wanted}" is there {len(shown)} times: {places}. Add "where", with other text or a number.')
    return matches


def copies_of(match: Match, matches: list[Match]) -> list[Match]:
    """The same place in the second copy of its text box."""
    for box in select(match.paragraph, "ancestor::mc:AlternateContent[1]"):
        first, second = (select(box, f"mc:{name}//*[self::w:p or self::a:p]") for name in ("Choice", "Fallback"))
        twins = [twin for one, twin in zip(first, second, strict=False) if one is match.paragraph]
        return [one for one in matches if one.paragraph in twins and one.start == match.start]
    return []


def surroundings(paragraph: Element) -> str:
    rows = select(paragraph, "ancestor::w:tr[1] | ancestor::a:tr[1]")
    return " ".join(map(text_of, paragraphs_in(*rows) or [paragraph]))


def differences(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """The stretches of `old` that change, in whole words and from the last to the first, each with its new text."""
    before, after = WORD.findall(old), WORD.findall(new)
    if len(before) > MOST_COMPARED_WORDS:
        yield 0, len(old), new
        return
    stretches: list[list[int]] = []
    for kind, *stretch in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        # Two changes with only a space between them read better as one.
        if stretches and not "".join(before[stretches[-1][1] : stretch[0]]).strip():
            stretches[-1][1::2] = stretch[1::2]
        else:
            stretches.append(stretch)
    for start, end, new_start, new_end in reversed(stretches):
        yield len("".join(before[:start])), len("".join(before[:end])), "".join(after[new_start:new_end])


def placed_runs(paragraph: Element) -> list[tuple[Element, int, int]]:
    """The runs that hold text, each with where it starts and ends."""
    placed, at = [], 0
    for run in runs_of(paragraph):
        if length := len(run_text(run)):
            placed.append((run, at, at := at + length))
    return placed


def isolate(match: Match) -> list[Element]:
    """Splits runs so that some hold that text and nothing else, and returns those."""
    for run, start, end in placed_runs(match.paragraph):
        if start < match.end and end > match.start:
            separate(run)
    for cut in (match.start, match.end):
        for run, start, end in placed_runs(match.paragraph):
            if start < cut < end:
                text = run_text(run)
                run.addnext(new_runs(match.paragraph, text[cut - start :], run)[0])
                set_text(run, text[: cut - start])
    return [run for run, start, end in placed_runs(match.paragraph) if match.start <= start and end <= match.end]


def separate(run: Element) -> None:
    """A Word run may hold several things, such as a picture between two texts."""
    for piece in reversed([piece for piece in run if piece.tag not in PROPERTIES][1:]):
        run.addnext(make("w:r", None, *map(copy.deepcopy, select(run, "w:rPr")), piece))


def set_text(run: Element, text: str) -> None:
    [holder] = select(run, "w:t | a:t")
    holder.text = text
    if is_word(run):
        holder.set(tag("xml:space"), "preserve")


def new_runs(paragraph: Element, text: str, like: Element | None) -> list[Element]:
    """In the format of the run `like`, or else in that of the paragraph's end."""
    prefix, runs = "w" if is_word(paragraph) else "a", []
    for piece in filter(None, re.split(r"([\n\t])" if prefix == "w" else r"(\n)", text)):
        found = select(paragraph, "w:pPr/w:rPr | a:endParaRPr") if like is None else select(like, "w:rPr | a:rPr")
        formats = [copy.deepcopy(one) for one in found]
        for one in formats:
            one.tag = tag(f"{prefix}:rPr")
            remove(*select(one, "w:ins | w:del | w:rPrChange"))
        if prefix == "a" and piece == "\n":
            runs.append(make("a:br", None, *formats))
        elif prefix == "w" and piece in "\n\t":
            runs.append(make("w:r", None, *formats, make("w:br" if piece == "\n" else "w:tab")))
        else:
            runs.append(make(f"{prefix}:r", None, *formats, make(f"{prefix}:t")))
            set_text(runs[-1], piece)
    return runs
