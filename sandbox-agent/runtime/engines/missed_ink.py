"""Finds ink where no text was found, such as a lone digit, a smudged line or a signature. It must not vanish unsaid."""

import cv2  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray
from PIL import Image

#: The page is scaled so that a line of text is this high.
LINE = 24
CONTRAST = 40
#: With more, it is a photo and not a page.
MOST_INK = 0.05
MOST_MARKS = 40


def missed_ink(picture: Image.Image, pieces: list[NDArray[np.float64]]) -> list[NDArray[np.float64]]:
    scale = min(1, LINE / float(np.median([np.linalg.norm(piece[3] - piece[0]) for piece in pieces])))
    grey = np.asarray(picture.convert("L").resize([max(1, round(side * scale)) for side in picture.size]))
    ink = (cv2.absdiff(grey, cv2.medianBlur(grey, 2 * LINE + 1)) > CONTRAST).astype(np.uint8)
    # The rules of a table, thickened so that a tilted one is still straight.
    thick = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    wide = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((LINE // 3, LINE // 3), np.uint8))
    for shape in (1, 2 * LINE), (2 * LINE, 1):
        long = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        ink[long > cv2.dilate(wide, np.ones((7, 7), np.uint8))] = 0
    found = np.zeros_like(ink)
    for piece in pieces:
        cv2.fillConvexPoly(found, np.round(piece * scale).astype(np.int32), 1)
    ink[cv2.dilate(found, np.ones((7, 7), np.uint8)) > 0] = 0

    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((3, LINE), np.uint8))
    marks = []
    for left, top, width, height, area in cv2.connectedComponentsWithStats(joined)[2][1:]:
        is_inside = top > 0 and left > 0 and top + height < len(ink) and left + width < len(ink[0])
        if is_inside and height >= LINE / 3 and area >= max(LINE * 0.75, width * height / 8):
            corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (width + LINE / 2, height + LINE / 2)
            marks.append((corners + (left - LINE / 4, top - LINE / 4)) / scale)
    return marks if len(marks) <= MOST_MARKS and ink.mean() <= MOST_INK else []
