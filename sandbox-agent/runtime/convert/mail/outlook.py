"""Outlook's .msg ([MS-OXMSG]) as an ordinary email."""

import datetime
import re
import struct
from email.message import EmailMessage
from email.utils import format_datetime

import olefile
from reading import SEALED, Unreadable

from mail.outlook_rtf import decompress, wrapped_html

CLASS, SUBJECT, SENDER, BODY, HTML, RTF = 0x001A, 0x0037, 0x0C1A, 0x1000, 0x1013, 0x1009
SENDER_ADDRESSES, ADDRESSES, FILE_NAMES = (0x5D01, 0x0C1F), (0x39FE, 0x3003), (0x3707, 0x3704, 0x3001)
NAME, RECIPIENT_TYPE, FILE_DATA, CONTENT_ID = 0x3001, 0x0C15, 0x3701, 0x3712
SENT, RECEIVED, CODE_PAGE, HTML_CODE_PAGE = 0x0039, 0x0E06, 0x3FFD, 0x3FDE
RECIPIENTS = {"To": 1, "Cc": 2, "Bcc": 3}
CODE_PAGES = {65001: "utf-8", 20127: "cp1252", 28591: "cp1252", 28592: "iso8859-2", 50220: "iso2022-jp"}
#: What the plain text would have lost.
RICH = re.compile(rb"\\(?:trowd|super|sub|strike|pict)\b")
EPOCH = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)


class Storage:
    """A message, a recipient or an attachment."""

    def __init__(self, file: olefile.OleFileIO, path: list[str], header_bytes: int, encoding: str = "cp1252") -> None:
        self.file, self.path = file, path
        table = self.stream("__properties_version1.0")[header_bytes:]
        entries = struct.iter_unpack("<HH4xQ", table[: len(table) // 16 * 16])
        self.numbers = {key: number & 0xFFFFFFFF if kind == 3 else number for kind, key, number in entries}
        self.encoding = self.code_page(CODE_PAGE) or encoding

    def code_page(self, key: int) -> str | None:
        return CODE_PAGES.get(number, f"cp{number}") if (number := self.numbers.get(key)) else None

    def stream(self, name: str) -> bytes:
        path = [*self.path, name]
        return bytes(self.file.openstream(path).read()) if self.file.exists(path) else b""

    def data(self, key: int, kind: str = "0102") -> bytes:
        return self.stream(f"__substg1.0_{key:04X}{kind}")

    def text(self, *keys: int) -> str:
        for key in keys:
            wide, narrow = self.data(key, "001F"), self.data(key, "001E")
            if text := (wide.decode("utf-16-le", "replace") or narrow.decode(self.encoding, "replace")).rstrip("\0"):
                return text
        return ""

    def inner(self, prefix: str) -> list["Storage"]:
        entry = self.file.root
        for name in self.path:
            entry = entry.kids_dict[name.lower()]
        names = sorted(kid.name for kid in entry.kids if kid.name.startswith(prefix))
        return [Storage(self.file, [*self.path, name], 8, self.encoding) for name in names]


def load_message(path: str) -> EmailMessage:
    with olefile.OleFileIO(path, raise_defects=olefile.DEFECT_INCORRECT) as file:
        stored = Storage(file, [], 32)
        if stored.text(CLASS).upper() == "IPM.NOTE.SMIME":
            raise Unreadable(SEALED)
        return to_email(stored)


def to_email(stored: Storage) -> EmailMessage:
    message = EmailMessage()
    recipients = stored.inner("__recip")
    headers = {"From": person(stored.text(SENDER), stored.text(*SENDER_ADDRESSES)), "Subject": stored.text(SUBJECT)}
    for name, kind in RECIPIENTS.items():
        listed = (one for one in recipients if one.numbers.get(RECIPIENT_TYPE, 1) & 3 == kind)
        headers[name] = ", ".join(person(one.text(NAME), one.text(*ADDRESSES)) for one in listed)
    if ticks := stored.numbers.get(SENT) or stored.numbers.get(RECEIVED):
        headers["Date"] = format_datetime(EPOCH + datetime.timedelta(microseconds=ticks // 10))
    for name, text in headers.items():
        if text:
            message[name] = " ".join(text.split())
    set_text(message, stored)
    for attachment in stored.inner("__attach"):
        attach(message, attachment)
    return message


def set_text(message: EmailMessage, stored: Storage) -> None:
    html = stored.text(HTML) or stored.data(HTML).decode(stored.code_page(HTML_CODE_PAGE) or "utf-8", "replace")
    rtf = b"" if html else decompress(stored.data(RTF))
    if html := html.rstrip("\0") or wrapped_html(rtf):
        message.set_content(html, "html")
    elif RICH.search(rtf) or (rtf and rb"\fromtext" not in rtf[:200] and not stored.text(BODY)):
        message.set_content("[Its text is in message.rtf, below]")
        message.add_attachment(rtf, "application", "rtf", filename="message.rtf")
    else:
        message.set_content(stored.text(BODY))


def attach(message: EmailMessage, stored: Storage) -> None:
    name = " ".join(stored.text(*FILE_NAMES).split()) or "attachment"
    nested = [*stored.path, f"__substg1.0_{FILE_DATA:04X}000D"]
    content = stored.data(FILE_DATA)
    if stored.file.exists([*nested, "__properties_version1.0"]):
        name, content = f"{name}.eml", to_email(Storage(stored.file, nested, 24, stored.encoding)).as_bytes()
    elif not content:
        content = b"[Not shown: this attachment, which is a link or an embedded object]\n"
    address = "".join(stored.text(CONTENT_ID).split())
    message.add_attachment(content, "application", "octet-stream", filename=name, cid=address or None)


def person(name: str, address: str) -> str:
    quoted = '"' + name.replace("\\", "").replace('"', "") + '"'
    # Inside a company, Exchange stores a path in its directory in place of an address.
    return f"{quoted} <{address}>" if "@" in address else quoted if name else ""
