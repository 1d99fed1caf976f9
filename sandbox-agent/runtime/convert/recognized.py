from PIL import Image
from reading import Unreadable


def recognized(picture: Image.Image) -> str:
    """The picture's text under a line that says how it was read, or nothing."""
    try:
        from ocr import read_picture  # type: ignore[import-not-found]
    except ImportError:
        raise Unreadable("there is no OCR") from None

    text = read_picture(picture).strip()
    return f"[Read by OCR, which can mistake letters and digits:]\n{text}\n" if text else ""
