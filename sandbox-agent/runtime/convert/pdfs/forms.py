"""The values of a form's fields, and what reviewers have added to a page."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
from lxml import etree
from ooxml import PARSER, Element, every, find, tag
from pypdfium2 import raw
from reading import Request
from signs import TICKED, UNTICKED

from pdfs.graphics import wide_text
from pdfs.words import Box, Line, Word, bounds

DRAWN = {
    raw.FPDF_ANNOT_INK: "handwriting",
    raw.FPDF_ANNOT_STAMP: "a stamp",
    raw.FPDF_ANNOT_STRIKEOUT: "a mark that strikes out text here",
    raw.FPDF_ANNOT_REDACT: "a mark to redact text here",
    raw.FPDF_ANNOT_HIGHLIGHT: "a highlight",
    raw.FPDF_ANNOT_FILEATTACHMENT: "an attached file",
}
SILENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)


def annotations(request: Request, page: pdfium.PdfPage, number: int) -> Iterator[tuple[Box, str]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation, place = raw.FPDFPage_GetAnnot(page.raw, index), raw.FS_RECTF()
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFAnnot_GetRect(annotation, place)
        if kind == raw.FPDF_ANNOT_WIDGET and page.pdf.formenv:
            text = field_text(page.pdf.formenv.raw, annotation)
        elif kind == raw.FPDF_ANNOT_WIDGET:
            text = stray_field_text(request, annotation, number)
        elif kind in SILENT:
            text = ""
        else:
            comment = wide_text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
            text = f"[{'Added text' if kind == raw.FPDF_ANNOT_FREETEXT else 'Comment'}: {comment}]" if comment else ""
            if kind in DRAWN or not comment:
                text += request.left_out(DRAWN.get(kind, "an added mark"), page=number)
        raw.FPDFPage_CloseAnnot(annotation)
        if text:
            (left, right), (bottom, top) = sorted((place.left, place.right)), sorted((place.bottom, place.top))
            yield Box(left, bottom, right, top), text


def field_text(form: Any, field: Any) -> str:
    def get(getter: Any, *more: int) -> str:
        return wide_text(getter, form, field, *more)

    name = get(raw.FPDFAnnot_GetFormFieldAlternateName) or get(raw.FPDFAnnot_GetFormFieldName).rpartition(".")[2]
    value = get(raw.FPDFAnnot_GetFormFieldValue)
    match raw.FPDFAnnot_GetFormFieldType(form, field):
        case raw.FPDF_FORMFIELD_PUSHBUTTON:
            return ""
        case raw.FPDF_FORMFIELD_CHECKBOX | raw.FPDF_FORMFIELD_RADIOBUTTON as kind:
            choice = get(raw.FPDFAnnot_GetFormFieldExportValue)
            # Some programs set a field's value and leave its appearance as it was.
            is_ticked = raw.FPDFAnnot_IsChecked(form, field) or (value == choice and value not in ("", "Off"))
            value = TICKED if is_ticked else UNTICKED
            value += f" {choice}" if kind == raw.FPDF_FORMFIELD_RADIOBUTTON else ""
        case raw.FPDF_FORMFIELD_COMBOBOX | raw.FPDF_FORMFIELD_LISTBOX:
            options = range(raw.FPDFAnnot_GetOptionCount(form, field))
            chosen = (index for index in options if raw.FPDFAnnot_IsOptionSelected(form, field, index))
            value = ", ".join(get(raw.FPDFAnnot_GetOptionLabel, index) for index in chosen) or value
        case raw.FPDF_FORMFIELD_SIGNATURE:
            value = "signed, which was not verified" if raw.FPDFAnnot_HasKey(field, b"V") else "not signed"
    return f"[{name}: {value or 'not filled in'}]"


def stray_field_text(request: Request, field: Any, number: int) -> str:
    """Programs that join or split PDFs keep the fields of a page, but often drop the form that lists them."""
    name, kind, value, state = (
        wide_text(raw.FPDFAnnot_GetStringValue, field, key) for key in (b"T", b"FT", b"V", b"AS")
    )
    if state:
        value = UNTICKED if state == "Off" else TICKED
    elif kind == "Btn":
        return ""
    elif kind not in ("Tx", "Ch") or (kind == "Ch" and not value):
        return request.left_out("a form's field", page=number)
    return f"[{name or 'choice'}: {value or 'not filled in'}]"


def place(lines: list[Line], box: Box, text: str) -> None:
    """Among the words of the nearest line on its level, or else as a line of its own."""
    level = [line for line in lines if line[0].box.shared_height(box) > min(line[0].box.height, box.height) / 2]
    if not level:
        after = next((index for index, line in enumerate(lines) if line[0].box.top < box.top), len(lines))
        lines.insert(after, [Word(text, box._replace(bottom=max(box.bottom, box.top - 12)), box.bottom, is_field=True)])
        return
    line = min(level, key=lambda line: (max(bounds(line).gap_to(box), 0), -line[0].box.top))
    index = sum(word.box.left < box.left for word in line)
    host = line[max(index - 1, 0)]
    line.insert(index, Word(text, host.box._replace(left=box.left, right=box.right), host.baseline, is_field=True))


def xfa_values(document: pdfium.PdfDocument) -> str:
    """An XFA form keeps its values apart from its pages, which often only ask for Adobe's reader."""
    xml = b""
    for index in range(raw.FPDF_GetXFAPacketCount(document.raw)):
        length = ctypes.c_ulong()
        raw.FPDF_GetXFAPacketContent(document.raw, index, None, 0, length)
        buffer = ctypes.create_string_buffer(length.value)
        raw.FPDF_GetXFAPacketContent(document.raw, index, buffer, length.value, length)
        xml += buffer.raw
    if not xml:
        return ""
    root = etree.fromstring(xml.strip(), PARSER)
    fields = {field.get("name"): field for name in ("field", "exclGroup") for field in every(root, name)}
    data = find(root, "datasets/data")
    return "".join(line for entry in (() if data is None else data) for line in values_under(entry, fields, ""))


def values_under(node: Element, fields: dict[str, Element], path: str) -> Iterator[str]:
    field = fields.get(tag(node))
    if len(node) and field is None:
        for child in node:
            yield from values_under(child, fields, f"{path}{tag(node)} / ")
        return
    value = words(node)
    choices = [[words(item) for item in items] for items in ([] if field is None else field.iterchildren("{*}items"))]
    if find(field, "ui/checkButton") is not None:
        value = TICKED if value == (choices[0][0] if choices and choices[0] else "1") else UNTICKED
    elif len(choices) == 2:
        shown, stored = reversed(choices) if find(field, "items").get("save") == "1" else choices  # type: ignore[union-attr]
        value = dict(zip(stored, shown, strict=False)).get(value, value)
    elif field is not None and tag(field) == "exclGroup":
        options = {words(find(option, "items")): words(find(option, "caption")) for option in every(field, "field")}
        value = options.get(value) or value
    yield f"{path}{words(find(field, 'caption')).rstrip(':') or tag(node)}: {value or '[not filled in]'}\n"


def words(element: Element | None) -> str:
    return "" if element is None else " ".join(" ".join(element.itertext()).split())
