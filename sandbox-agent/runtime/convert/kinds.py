"""Tells a file's format from its content, and refuses what no module should start on."""

import os
import re
import zipfile

from reading import ENCRYPTED, Unreadable

LARGEST_BYTES = 500 * 2**20
LARGEST_UNPACKED_BYTES = 2 * 2**30
#: These are read as a stream, whatever their size.
UNLIMITED = ("text", "recording")

IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP"
    rb"|.{4}ftyp(?:avi[fs]|hei[cxms]|hev[cx]|mif1|msf1)",
    re.DOTALL,
)
RECORDING = re.compile(
    rb"ID3[\2-\4]|\xff[\xe2\xe3\xf0-\xf3\xf8-\xfb]|RIFF.{4}(?:WAVE|AVI )|RF64.{4}WAVE|FORM.{4}AIF[FC]"
    rb"|OggS\0|fLaC[\0\x80]"
    rb"|\0.{3}(?:ftyp|moov|mdat|wide)|\x1a\x45\xdf\xa3|#!AMR|\x30\x26\xb2\x75|FLV\x01|\0\0\x01\xba|caff\0",
    re.DOTALL,
)
#: Excel 2003's XML, which business systems still export as ".xls".
XML_WORKBOOK = re.compile(rb"\?>\s{0,20}<(?:ss:)?Workbook\s[^<>]{0,2000}urn:schemas-microsoft-com:office:spreadsheet")
HEADER = re.compile(rb"^([\w-]{1,70}):", re.MULTILINE)
MAIL_HEADERS = {b"received", b"return-path", b"delivered-to", b"message-id"}

PACKAGE_FOLDERS = {"word": "docx", "ppt": "pptx", "xl": "xlsx"}
PACKAGE_TYPES = {
    "application/epub+zip": "epub",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.presentation": "odp",
    "application/vnd.oasis.opendocument.graphics": "odg",
}
STREAMS = {
    "WordDocument": "doc",
    "PowerPoint Document": "ppt",
    "Workbook": "xls",
    "Book": "xls",
    "__properties_version1.0": "msg",
}


def kind_of(path: str, name: str) -> str:
    kind = sniff(path, name.lower())
    size = os.path.getsize(path)
    if size > LARGEST_BYTES and kind not in UNLIMITED:
        raise Unreadable(f"it is {size // 2**20:,} MB, and the limit is {LARGEST_BYTES // 2**20} MB. Split it first")
    return kind


def sniff(path: str, name: str) -> str:
    with open(path, "rb") as file:
        start = file.read(16384)
    if start.startswith((b"PK\3\4", b"PK\5\6")):
        return package_kind(path)
    if start.lstrip().startswith(b"%PDF-") or (b"%PDF-" in start[:1024] and name.endswith(".pdf")):
        return "pdf"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return compound_kind(path)
    if IMAGE.match(start):
        return "image"
    if RECORDING.match(start):
        return "recording"
    return text_kind(start.removeprefix(b"\xef\xbb\xbf").lstrip(), name)


def text_kind(start: bytes, name: str) -> str:
    if start.startswith(b"{\\rtf"):
        return "rtf"
    if start.startswith(b"<?xml") and XML_WORKBOOK.search(start):
        return "xmlss"
    if HEADER.match(start) or start.startswith(b"From "):
        headers = {header.lower() for header in HEADER.findall(re.split(rb"\r?\n\r?\n", start)[0])}
        is_mail = b"mime-version" in headers or (b"from" in headers and headers & MAIL_HEADERS)
        if is_mail or name.endswith((".eml", ".mht", ".mhtml")):
            return "eml"
    if start[:14].lower().startswith((b"<!doctype html", b"<html")) or name.endswith((".html", ".htm", ".xhtml")):
        return "html"
    return "text"


def package_kind(path: str) -> str:
    with zipfile.ZipFile(path) as archive:
        names = set(archive.namelist())
        kind = None
        if "[Content_Types].xml" in names:
            folders = {name.split("/")[0] for name in names}
            kind = next((kind for folder, kind in PACKAGE_FOLDERS.items() if folder in folders), None)
        elif "mimetype" in names and not archive.getinfo("mimetype").flag_bits & 1:
            declared = archive.open("mimetype").read(100).decode("latin-1").strip()
            kind = PACKAGE_TYPES.get(declared.removesuffix("-template"))
        if kind is None:
            return "zip"
        size = sum(entry.file_size for entry in archive.infolist())
        if size > LARGEST_UNPACKED_BYTES:
            raise Unreadable(f"it unpacks to {size // 2**20:,} MB, and the limit is 2,048 MB. Split it first")
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.open("META-INF/manifest.xml").read(2**20):
            raise Unreadable(ENCRYPTED)
        return "xlsb" if "xl/workbook.bin" in names else kind


def compound_kind(path: str) -> str:
    import olefile

    with olefile.OleFileIO(path) as file:
        # Office's old container also wraps every encrypted file of the new formats.
        if file.exists("EncryptedPackage") or file.exists("EncryptedSummary"):
            raise Unreadable(ENCRYPTED)
        kind = next((kind for stream, kind in STREAMS.items() if file.exists(stream)), None)
        if kind is None:
            raise Unreadable("it is a binary file of an older Windows program. Ask for it as PDF")
        # [MS-DOC] FibBase.fEncrypted, and [MS-PPT] CurrentUserAtom.headerToken.
        if kind == "doc" and file.openstream("WordDocument").read(12)[11] & 1:
            raise Unreadable(ENCRYPTED)
        if kind == "ppt" and b"\xdf\xc4\xd1\xf3" in file.openstream("Current User").read(16):
            raise Unreadable(ENCRYPTED)
        return kind
