"""Windows writes a zip's names in its code page for DOS, and says nowhere which that is."""

import re

#: For each code page, the bytes of its language's everyday letters. A few names are too little for statistics alone.
EVERYDAY = {
    "gb18030": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "cp949": rb"[\xa1\xb0-\xc8][\xa1-\xfe]",
    "cp950": rb"[\xa1\xa4-\xc6][\x40-\x7e\xa1-\xfe]",
    "cp932": rb"[\x81-\x83\x88-\x98][\x40-\x7e\x80-\xfc]",
}
ALPHABETS = ["cp850", "cp852", "cp866"]


def guess_encoding(names: bytes) -> str:
    # macOS writes UTF-8 without the flag that says so.
    if decodes(names, "utf-8"):
        return "utf-8"
    import chardet

    sample = b" ".join(dict.fromkeys(word for word in re.split(rb"[/. ]", names) if not word.isascii()))
    possible = [encoding for encoding in EVERYDAY if decodes(sample, encoding)]
    # One accent among Latin letters also makes a pair of bytes.
    is_accented = not re.search(rb"[\x80-\xff].?[\x80-\xff]", sample)
    likely = [] if is_accented else [encoding for encoding in possible if is_everyday(sample, encoding)]
    choices = ["cp850"] if is_accented else likely or possible + ALPHABETS
    if len(choices) == 1:
        return choices[0]
    guesses = chardet.detect_all(sample, True, include_encodings=choices, compat_names=False)
    return next((guess["encoding"] for guess in guesses if guess["encoding"] in choices), None) or choices[0]


def decodes(names: bytes, encoding: str) -> bool:
    return "\ufffd" not in names.decode(encoding, "replace")


def is_everyday(names: bytes, encoding: str) -> bool:
    letters = [letter.encode(encoding) for letter in names.decode(encoding) if not letter.isascii()]
    return sum(bool(re.fullmatch(EVERYDAY[encoding], letter)) for letter in letters) >= 0.9 * len(letters)
