"""What the description of a sheet may hold. Anything else is refused, so that a slip never passes as a default."""

from collections.abc import Mapping

from choices import choose
from common import Problem
from tables import OPTIONS

type Kinds = Mapping[str, type | tuple[type, ...]]

SHEET: Kinds = {
    **dict.fromkeys(["name", "data", "title", "subtitle", "total_label"], str),
    **dict.fromkeys(["rows", "figures", "charts", "notes", "inputs", "signs", "bars"], list),
    **dict.fromkeys(["formulas", "formats", "widths", "chart"], dict),
    **dict.fromkeys(["columns", "totals"], (list, dict)),
    **dict.fromkeys(OPTIONS, object),
}
FIGURE: Kinds = {"label": str, "formula": str, "value": (str, int, float), "format": str}
CHART: Kinds = {
    **dict.fromkeys(["type", "title", "x", "format"], str),
    **dict.fromkeys(["y", "highlight"], (str, list)),
    "labels": bool,
}
JSON_NAMES = {str: "text", list: "a list", dict: "an object", int: "a number", float: "a number", bool: "true or false"}


class Options:
    def __init__(self, given: object, kinds: Kinds, what: str) -> None:
        if not isinstance(given, dict):
            raise Problem(f"A {what} must be an object.")
        self.given: dict[str, object] = given
        for key, value in given.items():
            check_kind(key, value, kinds[choose(key, kinds, f"{what} option")])

    def __contains__(self, key: str) -> bool:
        return key in self.given

    def text(self, key: str, default: str = "") -> str:
        return str(self.given.get(key, default))

    def items(self, key: str) -> list[object]:
        """One value stands for a list of one."""
        value = self.given.get(key, [])
        return value if isinstance(value, list) else [value]

    def pairs(self, key: str, kind: type | tuple[type, ...] = str) -> dict[str, str]:
        """A list gives its names, each with an empty text."""
        value = self.given.get(key, {})
        if not isinstance(value, dict):
            return dict.fromkeys(map(str, self.items(key)), "")
        for name, each in value.items():
            check_kind(f"{key}: {name}", each, kind)
        return {name: str(each) for name, each in value.items()}


def check_kind(key: str, value: object, kind: type | tuple[type, ...]) -> None:
    if not isinstance(value, kind):
        names = dict.fromkeys(JSON_NAMES[each] for each in (kind if isinstance(kind, tuple) else [kind]))
        raise Problem(f'"{key}" must be {" or ".join(names)}.')
