"""Gives each cell of a merged area what a person sees there."""

from collections.abc import Iterator

from .model import Area, Covered, Row, Sheet, Value


def rows_of(sheet: Sheet) -> Iterator[Row]:
    """The rows that hold anything."""
    waiting: list[Area] | None = None
    active: dict[Area, Value] = {}
    width, previous = sheet.extent.right + 1 if sheet.extent else 0, None
    for row in sheet.stored_rows():
        if not row.values:
            continue
        width = max(width, len(row.values))
        # A file lists its merges after its last row. A long sheet with no gap so far can start without them.
        if waiting is None and (not sheet.is_long or None in row.values or len(row.values) < width):
            waiting = sorted(sheet.merges(), reverse=True)
        if waiting is not None:
            while waiting and waiting[-1].top <= row.number:
                area = waiting.pop()
                active[area] = value_at(row if area.top == row.number else previous, area)
            active = {area: value for area, value in active.items() if area.bottom >= row.number and value is not None}
            fill(row, active)
        previous = row
        yield row


def value_at(row: Row | None, area: Area) -> Value:
    return row.values[area.left] if row and row.number == area.top and area.left < len(row.values) else None


def fill(row: Row, active: dict[Area, Value]) -> None:
    if not active:
        return
    values = row.values
    # A title or a heading, which would look like a header if it were repeated.
    is_alone = len(values) - values.count(None) == 1 and len(active) == 1
    for area, value in active.items():
        if is_alone and area.top == row.number:
            continue
        values.extend([None] * (area.right + 1 - len(values)))
        repeated: Value = value
        if isinstance(value, int | float) and not isinstance(value, bool):
            repeated = Covered(value, row.number > area.top)
        for column in range(area.left, area.right + 1):
            if values[column] is None:
                values[column] = repeated
