"""Rectangles in points, measured from the top left."""

from typing import NamedTuple

Point = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @staticmethod
    def between(one: Point, other: Point) -> "Box":
        return Box(min(one[0], other[0]), min(one[1], other[1]), abs(one[0] - other[0]), abs(one[1] - other[1]))

    @staticmethod
    def around(centre: Point, width: float, height: float) -> "Box":
        return Box(centre[0] - width / 2, centre[1] - height / 2, width, height)

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return self.left + self.width / 2, self.top + self.height / 2

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        return Box(self.left + left, self.top + top, self.width - left - right, self.height - top - bottom)

    def padded(self, margin: float) -> "Box":
        return self.inset(margin, margin, margin, margin)

    def columns(self, count: int, gap: float) -> list["Box"]:
        each = (self.width + gap) / count
        return [Box(self.left + index * each, self.top, each - gap, self.height) for index in range(count)]

    def rows(self, count: int, gap: float) -> list["Box"]:
        each = (self.height + gap) / count
        return [Box(self.left, self.top + index * each, self.width, each - gap) for index in range(count)]

    def meets(self, other: "Box") -> bool:
        across = min(self.right, other.right) - max(self.left, other.left)
        return across > 0.01 and min(self.bottom, other.bottom) - max(self.top, other.top) > 0.01

    def holds(self, other: "Box") -> bool:
        loose = self.padded(-0.01)
        across = loose.left <= other.left and other.right <= loose.right
        return across and loose.top <= other.top and other.bottom <= loose.bottom

    def is_crossed(self, start: Point, end: Point) -> bool:
        enters, leaves = 0.0, 1.0
        for origin, target, low, high in zip(start, end, self[:2], (self.right, self.bottom), strict=True):
            if origin != target:
                near, far = sorted(((low - origin) / (target - origin), (high - origin) / (target - origin)))
                enters, leaves = max(enters, near), min(leaves, far)
            elif not low < origin < high:
                return False
        return enters < leaves
