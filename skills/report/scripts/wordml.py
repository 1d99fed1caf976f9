"""Small pieces of Word's XML."""

from typing import Any

from docx.oxml.ns import nsdecls, qn
from docx.oxml.parser import OxmlElement, parse_xml

# python-docx gives each tag a class of its own, at run time.
Element = Any
VALUE = qn("w:val")


def element(tag: str, *children: Element, **attributes: object) -> Element:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def parsed(tag: str, content: str) -> Element:
    return parse_xml(f"<w:{tag} {nsdecls('w')}>{content}</w:{tag}>")


def text_run(text: str) -> Element:
    run = element("r")
    run.text = text
    return run


def paragraph(style: str, *children: Element) -> Element:
    return element("p", element("pPr", element("pStyle", val=style)), *children)


def field_start(instruction: str) -> list[Element]:
    code = element("instrText")
    code.text = f" {instruction} "
    code.set(qn("xml:space"), "preserve")
    parts = [element("fldChar", fldCharType="begin"), code, element("fldChar", fldCharType="separate")]
    return [element("r", part) for part in parts]


def field_end() -> Element:
    return element("r", element("fldChar", fldCharType="end"))


def field(instruction: str, shown: str) -> list[Element]:
    """Word computes it again on request. Until then, it shows what it is given."""
    return [*field_start(instruction), text_run(shown), field_end()]


def set_flush(parent: Element) -> None:
    """Unless told, LibreOffice puts space around a picture in the text, and Word does not."""
    for picture in parent.iter(qn("wp:inline")):
        picture.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))


def text_of(parent: Element) -> str:
    return "".join(text.text or "" for text in parent.iter(qn("w:t"), qn("m:t")))


def replace_with(old: Element, new: list[Element]) -> None:
    for each in new:
        old.addprevious(each)
    old.getparent().remove(old)
