from reading import Document, Part, Unreadable, count


def View(notes, text=(), image=None):
    return Document(notes, map(Part, text), image)


def table(rows):
    """Rows of cells, in Markdown."""
    for index, cells in enumerate(rows):
        yield "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |\n"
        if index == 0:
            yield "|" + " --- |" * len(cells) + "\n"
