"""Opens and saves documents through LibreOffice's API, UNO, which has no types."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import uno  # type: ignore[import-not-found]
import unohelper  # type: ignore[import-not-found]
from excerpt import excerpt
from job import FILTERS, Job, Problem

type Desktop = Any

UnoError: type[Exception] = uno.getClass("com.sun.star.uno.Exception")
NEVER_RUN_MACROS = 0
NEVER_UPDATE_LINKS = 0
# Presentations are drawings too, so they come first.
KINDS = {
    "com.sun.star.text.GenericTextDocument": "text document",
    "com.sun.star.sheet.SpreadsheetDocument": "spreadsheet",
    "com.sun.star.presentation.PresentationDocument": "presentation",
    "com.sun.star.drawing.DrawingDocument": "drawing",
}
CSV = "Text - txt - csv (StarCalc)"
# The last token keeps a cell that starts with = as text.
READ_CSV = {"FilterName": CSV, "FilterOptions": "DETECT,34,DETECT,1,,0,false,false,false,false,false,0,false"}
READ_AS = {".csv": READ_CSV, ".tsv": READ_CSV}
WRITE_OPTIONS = {"csv": "44,34,76", "txt": "UTF8", "html": "EmbedImages"}
DAMAGED = "is damaged, or is not a document that LibreOffice reads."


class Questions(unohelper.Base, uno.getClass("com.sun.star.task.XInteractionHandler")):  # type: ignore[misc]
    """Takes what LibreOffice would ask a person, and answers nothing."""

    asked = ""

    def handle(self, request: Any) -> None:
        self.asked += type(request.getRequest()).__name__


def connect(pipe: str) -> Desktop | None:
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    try:
        context = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
        return context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
    except UnoError:
        return None


def properties(values: Mapping[str, object]) -> tuple[object, ...]:
    return tuple(uno.createUnoStruct("com.sun.star.beans.PropertyValue", Name=k, Value=v) for k, v in values.items())


def load(desktop: Desktop, source: Path) -> Any:
    questions = Questions()
    settings = {
        "Hidden": True,
        "MacroExecutionMode": NEVER_RUN_MACROS,
        "UpdateDocMode": NEVER_UPDATE_LINKS,
        "InteractionHandler": questions,
        **READ_AS.get(source.suffix.lower(), {}),
    }
    document = None
    with contextlib.suppress(UnoError):
        document = desktop.loadComponentFromURL(source.as_uri(), "_blank", 0, properties(settings))
    if document:
        return document
    raise Problem(
        "is protected by a password. Ask for a copy without one." if "Password" in questions.asked else DAMAGED
    )


def save(document: Any, job: Job) -> None:
    source, target = Path(job["source"]), Path(job["target"])
    read_as = next(setting.Value for setting in document.getArgs() if setting.Name == "FilterName")
    kind = next((kind for service, kind in KINDS.items() if document.supportsService(service)), None)
    # What LibreOffice does not recognize, it opens as plain text.
    if not kind or (read_as.startswith("Text") and source.suffix.lower() not in (".txt", ".md", *READ_AS)):
        raise Problem(DAMAGED)
    wanted = target.suffix[1:]
    if wanted not in FILTERS[kind]:
        raise Problem(f"is a {kind}, which can become {', '.join(FILTERS[kind])} or a picture, but not {wanted}.")
    if kind == "spreadsheet":
        if wanted == "csv" and document.Sheets.Count > 1:
            raise Problem(f"has {document.Sheets.Count} sheets, and a CSV file holds one. Convert it to xlsx.")
        document.calculateAll()
    settings: dict[str, object] = {"FilterName": FILTERS[kind][wanted]}
    if wanted == "pdf":
        settings["FilterData"] = uno.Any("[]com.sun.star.beans.PropertyValue", properties(job["options"]))
    elif wanted in WRITE_OPTIONS:
        settings["FilterOptions"] = WRITE_OPTIONS[wanted]
    try:
        document.storeToURL(target.as_uri(), properties(settings))
    except uno.getClass("com.sun.star.io.IOException") as error:
        pages = job["options"].get("PageRange")
        if pages:
            raise Problem(f"has no page {str(pages).partition('-')[0]}.") from error
        raise Problem(f"could not be written as {wanted}. It may have nothing to show, or the disk is full.") from error


def convert(desktop: Desktop, job: Job) -> None:
    source = Path(job["source"])
    if pages := re.fullmatch(r"([1-9]\d*)-(\d+)", str(job["options"].get("PageRange"))):
        source = excerpt(source, int(pages[1]), int(pages[2]))
    document = load(desktop, source)
    try:
        save(document, job)
    finally:
        document.close(True)
