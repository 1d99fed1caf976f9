"""Refuses a name that is not known, so that a slip of the pen never passes as a default."""

from collections.abc import Iterable
from difflib import get_close_matches

from common import Problem

MOST_LISTED = 30


def nearest(given: str, known: Iterable[str], cutoff: float = 0.5) -> str | None:
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(given.casefold(), by_folded, 1, cutoff)
    return by_folded[close[0]] if close else None


def choose(given: object, known: Iterable[str], what: str) -> str:
    names = list(known)
    if str(given) in names:
        return str(given)
    close = nearest(str(given), names)
    hint = f' Did you mean "{close}"?' if close else ""
    listed = ", ".join(names[:MOST_LISTED]) + (", …" if len(names) > MOST_LISTED else "")
    raise Problem(f'There is no {what} "{given}".{hint} There are: {listed}.')
