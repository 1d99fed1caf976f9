"""Finds and reads the pieces of text in a picture, with RapidOCR's PP-OCR models."""

import math
from typing import Any

import numpy as np
from missed_ink import missed_ink
from numpy.typing import NDArray
from PIL import Image
from rapidocr import RapidOCR  # type: ignore[import-not-found]
from rapidocr.ch_ppocr_rec import TextRecInput  # type: ignore[import-not-found]
from serving import THREADS, serve

type Corners = NDArray[np.float64]

# Text is found in a smaller copy, and read in the picture itself.
SEARCHED_PIXELS = 2_500_000
MARGIN = 24
VOTERS = 8
#: In heights of a line.
TALLEST_MARK = 1.8
ENGINE = RapidOCR(
    params={
        "Global.log_level": "critical",
        "Global.use_preprocess_img": False,
        "Global.use_vertical_padding": False,
        "Det.limit_side_len": 32,
        "Rec.rec_batch_num": 1,
        "EngineConfig.onnxruntime.intra_op_num_threads": THREADS,
    }
)


def find(picture: Image.Image) -> list[Corners]:
    """Each piece's corners, clockwise from its top left."""
    scale = min(2, math.sqrt(SEARCHED_PIXELS / (picture.width * picture.height)))
    small = picture.resize((math.ceil(picture.width * scale), math.ceil(picture.height * scale)))
    padded = np.pad(np.asarray(small), ((MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)), mode="median")
    found = ENGINE(padded, use_det=True, use_cls=False, use_rec=False)
    return [] if found.boxes is None else [(np.asarray(box, float) - MARGIN) / scale for box in found.boxes]


def size_of(corners: Corners) -> tuple[int, int]:
    return math.ceil(math.dist(corners[0], corners[1])) or 1, math.ceil(math.dist(corners[0], corners[3])) or 1


def length_of(corners: Corners) -> float:
    """In its own heights, so that a line of text is long and a signature is not."""
    width, height = size_of(corners)
    return width / height


def cut_out(picture: Image.Image, corners: Corners) -> NDArray[np.uint8]:
    quad = corners[[0, 3, 2, 1]].flatten().tolist()
    piece = picture.transform(size_of(corners), Image.Transform.QUAD, quad, Image.Resampling.BICUBIC, fillcolor="white")
    return np.asarray(piece)[:, :, ::-1].copy()


def read(picture: Image.Image, pieces: list[Corners]) -> list[tuple[str, list[float]]]:
    """Each piece's text, and how sure each of its characters is."""
    if ENGINE.text_rec is None:
        ENGINE(np.zeros((48, 48, 3), np.uint8), use_det=False, use_cls=False, use_rec=True)
    if not pieces:
        return []
    found = ENGINE.text_rec(TextRecInput([cut_out(picture, piece) for piece in pieces], return_word_box=True))
    return [(text, list(words.confs)) for text, words in zip(found.txts, found.word_results, strict=True)]


def upright(picture: Image.Image, pieces: list[Corners]) -> tuple[Image.Image, list[Corners]]:
    """The whole page is turned. Turning each piece by itself would make 6 of 9, and 81 of 18."""
    if sum(width - height for width, height in map(size_of, pieces)) < -max(map(min, map(size_of, pieces))):
        sideways = picture.transpose(Image.Transpose.ROTATE_90)
        if found := find(sideways):
            picture, pieces = sideways, found

    def legibility(page: Image.Image, boxes: list[Corners]) -> float:
        voters = sorted(boxes, key=length_of)[-VOTERS:]
        votes = [np.mean(sureness or [0]) for _, sureness in read(page, voters)]
        return float(np.average(votes, weights=[length_of(box) for box in voters]))

    as_given = legibility(picture, pieces)
    if as_given > 0.97:
        return picture, pieces
    over = picture.rotate(180), [np.roll(picture.size - piece, 2, axis=0) for piece in pieces]
    return over if legibility(*over) > as_given + 0.05 else (picture, pieces)


def recognize(path: str) -> list[dict[str, Any]]:
    picture = Image.open(path).convert("RGB")
    pieces = find(picture)
    if not pieces:
        return []
    picture, pieces = upright(picture, pieces)
    marks = missed_ink(picture, pieces)
    # A round stamp would be read as a zero.
    tallest = TALLEST_MARK * np.median([size_of(piece)[1] for piece in pieces])
    pieces += [mark for mark in marks if size_of(mark)[1] <= tallest]
    drawn = [{"corners": mark.tolist(), "text": "", "sureness": []} for mark in marks if size_of(mark)[1] > tallest]
    return drawn + [
        {"corners": corners.tolist(), "text": text, "sureness": sureness}
        for corners, (text, sureness) in zip(pieces, read(picture, pieces), strict=True)
    ]


serve(recognize)
