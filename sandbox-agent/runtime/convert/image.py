import base64
import io

from PIL import Image, ImageOps

from reading import Document, Unreadable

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
    if getattr(picture, "n_frames", 1) > 1:
        note += f" Only the first of its {picture.n_frames} frames is shown."
    picture.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
    return Document([note], image=for_model(ImageOps.exif_transpose(picture)))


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
