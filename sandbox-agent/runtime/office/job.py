"""What office-convert and its engine agree on."""

from typing import TypedDict

OFFICE = "/perdure/programs/office"
# In the abstract namespace, where no file can be left behind or deleted.
ADDRESS = "\0perdure-office"
TAKEN = b"taken\n"
NO_START = "was not converted, since LibreOffice did not start. The sandbox may be out of memory or disk."

# LibreOffice's filters, by the kind of document and the extension to write.
FILTERS = {
    "text document": {
        "pdf": "writer_pdf_Export",
        "docx": "MS Word 2007 XML",
        "doc": "MS Word 97",
        "odt": "writer8",
        "rtf": "Rich Text Format",
        "epub": "EPUB",
        "html": "HTML (StarWriter)",
        "txt": "Text (encoded)",
    },
    "spreadsheet": {
        "pdf": "calc_pdf_Export",
        "xlsx": "Calc MS Excel 2007 XML",
        "xls": "MS Excel 97",
        "ods": "calc8",
        "html": "HTML (StarCalc)",
        "csv": "Text - txt - csv (StarCalc)",
    },
    "presentation": {
        "pdf": "impress_pdf_Export",
        "pptx": "Impress MS PowerPoint 2007 XML",
        "ppt": "MS PowerPoint 97",
        "odp": "impress8",
    },
    "drawing": {"pdf": "draw_pdf_Export", "odg": "draw8"},
}


class Job(TypedDict):
    source: str
    target: str
    options: dict[str, str | int]


class Problem(Exception):
    """Ends a sentence that starts with the document's name."""
