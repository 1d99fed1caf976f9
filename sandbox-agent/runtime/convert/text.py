import os
import re
from itertools import chain

import chardet

from reading import Document, Part, Unreadable

CHUNK = 65536
MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
# A NUL alone proves nothing: fixed-width exports pad with it.
WIDE_OR_BINARY = re.compile(rb"(?:[^\0]\0){3}|(?:[^\0]\0\0\0){3}|[\x01-\x06\x0e-\x19]")
# A table with a few accents scores near zero in every encoding, and then the most widespread is the best guess.
WESTERN_HEAD_START = 0.01


def read(request):
    path = request.path
    encoding = request.encoding or find_encoding(path)
    try:
        file = open(path, encoding=encoding, errors="replace")
    except LookupError:
        raise Unreadable(f'there is no encoding "{encoding}". Use a name that Python knows, such as cp1252') from None
    start = file.read(CHUNK) + file.readline(CHUNK)
    if encoding == "utf-8":
        note = "Read as UTF-8. Any bytes that are not valid are shown as \ufffd."
    else:
        # Only under the name without -le or -be does Python drop a byte order mark.
        name = re.sub("-[lb]e$", "", encoding) if start.startswith("\ufeff") else encoding
        note = f"Read as {name}, not UTF-8: give Python that encoding too. If letters look wrong, set another."
    rest = iter(lambda: file.read(CHUNK) + file.readline(CHUNK), "")
    is_plain = request.whole and encoding == "utf-8" and "\ufffd" not in start
    return Document([] if is_plain else [note], map(Part, chain([start.removeprefix("\ufeff")], rest)))


def decode(path):
    encoding = find_encoding(path)
    with open(path, "rb") as file:
        content = file.read()
    text = content.decode(encoding, "replace")
    if text.encode(encoding, "replace") != content:
        raise Unreadable(f"some of its bytes are not valid {encoding}, and would be lost. Change it with a command")
    return Document([], [Part(text)], encoding=encoding)


def encode(text, encoding):
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        character = text[error.start]
        raise Unreadable(f'its encoding, {encoding}, has no "{character}". Convert it to UTF-8 first') from None


def find_encoding(path):
    with open(path, "rb") as file:
        sample = file.read(CHUNK)
        for encoding in MARKED:
            if sample.startswith("\ufeff".encode(encoding)):
                return encoding
        if b"\0" not in sample or not WIDE_OR_BINARY.search(sample):
            file.seek(0)
            sample = lines_beyond_ascii(file).replace(b"\0", b"")
            if is_mostly_utf8(sample):
                return "utf-8"
    guesses = chardet.detect_all(
        sample, True, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + WESTERN_HEAD_START * (guess["encoding"] == "cp1252"))
    if best["encoding"] is None:
        size = os.path.getsize(path)
        raise Unreadable(f"it is a binary file ({best['mime_type']}, {size} bytes). Inspect it with a command")
    return "utf-8" if sample.isascii() and not best["encoding"].startswith("utf") else best["encoding"]


def lines_beyond_ascii(file):
    """However late the first one comes."""
    found = b""
    while len(found) < CHUNK and (block := file.read(CHUNK) + file.readline(CHUNK)):
        if not block.isascii():
            found += b"".join(line for line in block.splitlines(True) if not line.isascii())
    return found


def is_mostly_utf8(sample):
    """As a log is in which one program wrote a stray byte."""
    text = sample.decode("utf-8", "replace")
    return sum(not character.isascii() for character in text) >= 3 * text.count("\ufffd")
