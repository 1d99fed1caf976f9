"""The text of a scan or a photo, with what is in doubt marked."""

import io
import math
import re
from statistics import fmean
from typing import Any

import engines
from ocr_layout import lay_out
from PIL import Image

LARGEST_PIXELS = 16_000_000
SMALLEST_SIDE = 8
SURE = 0.8
# A wrong digit looks as good as a right one.
SURE_OF_DIGIT = 0.9
LEGIBLE = 0.6
#: A figure with its separators, a word, or one character of a script without spaces.
WORD = re.compile(r"[-+−]?\d(?:[\d.,]*\d)?|[^\W\d\u2e80-\u9fff]+|[\u2e80-\u9fff]")


def read_picture(picture: Image.Image) -> str:
    if min(picture.size) < SMALLEST_SIDE:
        return ""
    pieces = engines.remembered("print", as_bitmap(picture), recognize)
    if not any(fmean(piece["sureness"] or [0]) >= LEGIBLE for piece in pieces):
        # Patterns in a photo are taken for text too.
        return ""
    return lay_out([(piece["corners"], marked(piece["text"], piece["sureness"])) for piece in pieces])


def recognize(bitmap: bytes) -> Any:
    return engines.ask(engines.start("read_print", "ocr"), bitmap)


def as_bitmap(picture: Image.Image) -> bytes:
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda value: value / 256)
    scale = math.sqrt(LARGEST_PIXELS / (picture.width * picture.height))
    if scale < 1:
        picture = picture.resize((math.ceil(picture.width * scale), math.ceil(picture.height * scale)))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    output = io.BytesIO()
    picture.convert("RGB").save(output, "ppm")
    return output.getvalue()


def marked(text: str, sureness: list[float]) -> str:
    if not text.strip() or fmean(sureness) < LEGIBLE:
        return "[illegible]"

    def mark(word: re.Match[str]) -> str:
        needed = SURE_OF_DIGIT if word[0][-1].isdigit() else SURE
        return word[0] if min(sureness[word.start() : word.end()], default=0) >= needed else f"{word[0]}[?]"

    return WORD.sub(mark, text).strip()
