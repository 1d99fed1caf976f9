"""Tracked changes, told apart from the text so that it still reads as a whole."""

from itertools import groupby

from ooxml import Element, attribute, tag

VERBS = {"ins": "inserted", "del": "deleted", "moveTo": "moved here", "moveFrom": "moved away"}
CHANGES = tuple("{*}" + name for name in VERBS)


def changes_in(block: Element) -> str:
    changes = (change for change in block.iter(*CHANGES) if len(change) and not is_copy(change))
    told = []
    # Word cuts one change into several wherever the look of its letters differs.
    for (author, verb), same in groupby(changes, lambda change: (attribute(change, "author"), VERBS[tag(change)])):
        text, last = "", None
        for change in same:
            text += (" … " if text and change.getprevious() is not last else "") + letters_of(change)
            last = change
        if text.strip():
            told.append(f'{author or "Someone"} {verb} "{" ".join(text.split())}"')
    return f"[Tracked: {'; '.join(told)}]\n" if told else ""


def letters_of(change: Element) -> str:
    pieces = change.iter("{*}t", "{*}delText", "{*}drawing", "{*}tab", "{*}br")
    return "".join("[a drawing]" if tag(piece) == "drawing" else piece.text or " " for piece in pieces)


def is_copy(change: Element) -> bool:
    """A text box is stored a second time for older programs."""
    return next(change.iterancestors("{*}Fallback"), None) is not None
