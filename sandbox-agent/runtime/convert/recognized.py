from ocr import read_picture
from PIL import Image


def recognized(picture: Image.Image) -> str:
    """The picture's text under a line that says how it was read, or nothing."""
    text = read_picture(picture).strip()
    doubts = ". Those before [?] are in doubt" if "[?]" in text else ""
    return f"[Read by OCR, which can mistake letters and digits{doubts}:]\n{text}\n" if text else ""
