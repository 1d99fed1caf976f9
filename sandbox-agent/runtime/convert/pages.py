"""Office files as pages. The model's pictures, the layout check and the console's previews all come from `as_pdf`."""

import hashlib
import math
import os
import sys
import tempfile
from pathlib import Path

import pypdfium2 as pdfium
import sheet_pages
from kinds import kind_of
from office import run_converter
from PIL import Image, ImageDraw, ImageFont
from reading import Unreadable, count, explain

KEPT_RENDERINGS = 30
DOCUMENTS = ("docx", "doc", "odt", "rtf", "pptx", "ppt", "odp", "odg")
WORKBOOKS = ("xlsx", "xls", "xlsb", "ods", "xmlss")
# In pixels. Providers scale anything larger down.
SIDE, GAP, LABEL_HEIGHT = 1568, 12, 24
# In points: more of a sheet than this could not be read in one picture.
SHEET_WIDTH, SHEET_HEIGHT = 1500, 1000


def as_pdf(given: str | Path) -> Path:
    """Kept by content, so a file is rendered again only once it has changed. A PDF is itself."""
    path = Path(given)
    kind = kind_of(str(path), path.name)
    if kind == "pdf":
        return path
    if kind not in DOCUMENTS + WORKBOOKS:
        raise Unreadable("it is damaged, or is not the kind of file that its name says")
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    cache = Path(os.environ.get("XDG_CACHE_HOME", tempfile.gettempdir()), "pages")
    rendering = cache / f"{digest}.pdf"
    if rendering.exists():
        rendering.touch()
        return rendering
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        made = Path(folder, "pages.pdf")
        if kind in WORKBOOKS:
            render_workbook(path, made)
        else:
            run_converter(str(path), made)
        made.replace(rendering)
    for old in sorted(cache.glob("*.pdf"), key=os.path.getmtime)[:-KEPT_RENDERINGS]:
        old.unlink(missing_ok=True)
    return rendering


def is_workbook(path: Path) -> bool:
    return kind_of(str(path), path.name) in WORKBOOKS


def render_workbook(path: Path, target: Path) -> None:
    if kind_of(str(path), path.name) != "xlsx":
        run_converter(str(path), path := target.with_name("converted.xlsx"))
    sheet_pages.lay_out(path, laid_out := target.with_name("sheets.xlsx"))
    run_converter(str(laid_out), printed := target.with_name("printed.pdf"))
    sheet_pages.trim(printed, target)


def page_count(path: str | Path) -> int:
    return len(pdfium.PdfDocument(as_pdf(path)))


def sheet_names(path: str | Path) -> list[str]:
    """One for each page of a workbook. Empty and hidden sheets have no page."""
    return sheet_pages.titles_of(pdfium.PdfDocument(as_pdf(path)))


def page_picture(path: str | Path, number: int) -> Image.Image:
    [(page, is_cut)] = open_pages(Path(path), number, number)
    # A sheet of a few cells would otherwise fill the picture.
    picture = picture_of(page, min(SIDE, 3 * max(page.get_size())))
    if is_cut:
        pen, top = ImageDraw.Draw(picture), picture.height - LABEL_HEIGHT
        pen.rectangle((0, top, picture.width, picture.height), "black")
        pen.text((GAP, top), "The sheet goes on.", "white", ImageFont.load_default(18))
    return picture


def open_pages(path: Path, first: int, last: int) -> list[tuple[pdfium.PdfPage, bool]]:
    """Each with whether it was cut down to the top left of its sheet."""
    document = pdfium.PdfDocument(as_pdf(path))
    if not 1 <= first <= len(document):
        raise Unreadable(f"it has {count(len(document), 'page')}, so there is no page {first}")
    document.init_forms()
    pages, is_sheet = [], is_workbook(path)
    for index in range(first - 1, min(last, len(document))):
        page = document[index]
        left, bottom, right, top = page.get_cropbox()
        is_cut = is_sheet and (right - left > SHEET_WIDTH or top - bottom > SHEET_HEIGHT)
        if is_cut:
            page.set_cropbox(left, max(bottom, top - SHEET_HEIGHT), min(right, left + SHEET_WIDTH), top)
        pages.append((page, is_cut))
    return pages


def picture_of(page: pdfium.PdfPage, longest_side: float) -> Image.Image:
    picture: Image.Image = page.render(scale=longest_side / max(page.get_size())).to_pil()
    return picture


def contact_sheet(path: str | Path, first: int, last: int) -> Image.Image:
    """Those pages in a grid, each under its number."""
    pages = [page for page, _ in open_pages(Path(path), first, last)]
    shapes = sorted(page.get_height() / page.get_width() for page in pages)
    shape = min(max(shapes[len(shapes) // 2], 0.4), 1.6)

    def cell_width(columns: int) -> int:
        rows = math.ceil(len(pages) / columns)
        return int(min((SIDE - GAP) / columns - GAP, ((SIDE - GAP) / rows - GAP - LABEL_HEIGHT) / shape))

    columns = max(range(1, len(pages) + 1), key=cell_width)
    width, height = cell_width(columns), int(cell_width(columns) * shape)
    step_x, step_y = width + GAP, height + LABEL_HEIGHT + GAP
    sheet = Image.new("RGB", (GAP + columns * step_x, GAP + math.ceil(len(pages) / columns) * step_y), "#D4D7DC")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(18)
    for index, page in enumerate(pages):
        left, top = GAP + index % columns * step_x, GAP + index // columns * step_y
        pen.text((left, top), str(first + index), "black", font)
        # Drawn at twice the size, since PDFium makes hairlines and small text too heavy.
        picture = picture_of(page, 2 * max(width, height))
        picture.thumbnail((width, height), Image.Resampling.LANCZOS)
        sheet.paste(picture, (left, top + LABEL_HEIGHT))
    return sheet


if __name__ == "__main__":
    # For the console's previews: prints the PDF of the file that it is given.
    try:
        sys.stdout.buffer.write(as_pdf(sys.argv[1]).read_bytes())
    except Exception as error:  # noqa: BLE001 - Each library has its own errors for a damaged file.
        sys.exit(f"The file cannot be shown: {' '.join(explain(error).splitlines())}.")
