"""Pages that were asked for by number: their picture, and their text."""

from collections.abc import Callable
from dataclasses import replace

import image
import pages
from reading import Document, Request, Unreadable, pages_among

#: More could not be made out on one contact sheet.
MOST_SHOWN = 30
SLIDES = ("pptx", "ppt", "odp")
WORKBOOKS = ("xlsx", "xls", "xlsb", "ods", "xmlss")


def read(request: Request, read_text: Callable[[Request], Document]) -> Document:
    noun = "slide" if request.kind in SLIDES else "page"
    total = pages.page_count(request.path)
    wanted = pages_among(total, request.pages, noun)
    notes = []
    if request.kind in WORKBOOKS:
        names = pages.sheet_names(request.path)
        wanted = page_of_sheet(names, request.sheet) if request.sheet else wanted
        listed = ", ".join(f'{number} "{name}"' for number, name in enumerate(names, 1))
        notes, document = [f"Each sheet is a page: {listed}. Leave out page to read the cells."], Document([])
    elif request.kind in (*SLIDES, "pdf"):
        document = read_text(request)
    else:
        # Only the layout knows what stands on which page.
        document = read_text(replace(request, path=str(pages.as_pdf(request.path)), kind="pdf"))
    first, last = wanted[0], wanted[:MOST_SHOWN][-1]
    if first == last:
        picture, shown = pages.page_picture(request.path, first), f"{noun} {first} of {total}."
    else:
        picture = pages.contact_sheet(request.path, first, last)
        shown = (
            f"{noun}s {first} to {last} of {total}, on one contact sheet. To see one in full, set page to its number."
        )
    if last < wanted[-1]:
        notes.append(f'To see the next ones, set page="{last + 1}-{wanted[-1]}".')
    title = f"PDF, {shown}" if request.kind == "pdf" else shown[0].upper() + shown[1:]
    return Document([title, *notes], document.parts, image.for_model(picture))


def page_of_sheet(names: list[str], sheet: str) -> range:
    for number, name in enumerate(names, 1):
        if name.casefold() == sheet.casefold():
            return range(number, number + 1)
    raise Unreadable(f'it has no sheet "{sheet}" that is visible and holds something. These do: {", ".join(names)}')
