import base64
import io

from PIL import Image, ImageOps

from reading import Document, Part, Unreadable, pages_among
from recognized import recognized

# Providers scale anything larger down themselves, and every later request of the conversation carries the image.
LONGEST_SIDE = 1568
LARGEST_PNG_BYTES = 500_000


def read(request):
    with open(request.path, "rb") as file:
        if file.read(8).endswith(b"ftyp"):
            import pillow_heif

            pillow_heif.register_heif_opener()
    try:
        picture = Image.open(request.path)
    except Image.DecompressionBombError:
        raise Unreadable("the image has too many pixels. Scale it down with Python first") from None
    note = f"{picture.format} image, {picture.width} × {picture.height} pixels."
    total = getattr(picture, "n_frames", 1)
    frames = pages_among(total, request.pages, "frame")
    # Only a TIFF's frames are pages. Those of the others are an animation or a camera's previews.
    has_pages = picture.format == "TIFF" and total > 1
    parts = texts(request, picture, frames if has_pages else frames[:1], has_pages) if request.ocr else ()
    if request.whole:
        return Document([note], parts, count=total if has_pages else None)
    if total > 1:
        note += f" Only frame {frames[0]} of {total} is shown. To see another, set page."
    picture.seek(frames[0] - 1)
    if not request.ocr:
        picture.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
    return Document([note], parts, for_model(ImageOps.exif_transpose(picture)))


def texts(request, picture, frames, has_pages):
    for number in frames:
        picture.seek(number - 1)
        text = recognized(ImageOps.exif_transpose(picture))
        blank = request.left_out("a picture in which OCR found no text") + "\n"
        yield Part(text or blank, page=number if has_pages else None, ocr=bool(text))


def for_model(picture):
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda value: value / 256)
    picture = picture.convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    # Dark lines on a transparent ground would vanish on black.
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    kind, content = "png", save(flat, "png")
    if len(content) > LARGEST_PNG_BYTES:
        kind, content = "jpeg", save(flat, "jpeg")
    return {"mediaType": f"image/{kind}", "base64": base64.b64encode(content).decode()}


def save(picture, kind):
    output = io.BytesIO()
    picture.save(output, kind, quality=80)
    return output.getvalue()
