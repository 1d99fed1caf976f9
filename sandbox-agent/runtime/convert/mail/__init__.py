"""An email: its headers, its text, and then each attachment."""

import email.policy
import encodings.aliases
import io
import mailbox
import mimetypes
import unicodedata
from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart
from functools import partial

from markup import markdown
from members import Member, read_all
from reading import SEALED, Document, Part, Request, Unreadable, count

HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
BODIES = ("text/plain", "text/html")

# Mail programs name these encodings when they mean the larger ones that Windows has.
encodings.aliases.aliases.update(gb2312="gb18030", ks_c_5601_1987="cp949", iso_8859_1="cp1252", shift_jis="cp932")


def read(request: Request) -> Document:
    if emails := emails_in_mailbox(request):
        return Document([f"Mailbox, {count(len(emails), 'email')}."], read_all(request, emails), count=len(emails))
    message = load(request)
    bodies, files, addresses = divide(message)

    def parts() -> Iterator[Part]:
        lines = [f"{name}: {value}\n" for name in HEADERS for value in message.get_all(name, ())]
        lines += [f"Attached: {file.name} ({count(file.size, 'byte')})\n" for file in files]
        yield Part("".join(lines).encode(errors="surrogateescape").decode(errors="replace") + "\n")
        for body in bodies:
            text = text_of(body)
            is_html = body.get_content_subtype() == "html"
            yield Part(markdown(text, request, addresses.get) if is_html else f"{text.rstrip()}\n")
        if any("Boundary" in type(defect).__name__ for part in message.walk() for defect in part.defects):
            yield Part(request.left_out("the rest of the email, which is cut off or damaged") + "\n")
        yield from read_all(request, files)

    return Document([f"Email, {count(len(files), 'attachment')}."], parts(), count=len(files) or None)


def members(request: Request) -> list[Member]:
    return emails_in_mailbox(request) or divide(load(request))[1]


def emails_in_mailbox(request: Request) -> list[Member]:
    """None unless there are several. Read as one email, an mbox file would end where its first does."""
    with open(request.path, "rb") as file:
        if file.read(5) != b"From ":
            return []
    box = mailbox.mbox(request.path, create=False)

    def open_email(key: str) -> io.BytesIO:
        return io.BytesIO(box.get_bytes(key))

    keys = box.keys() if len(box) > 1 else []
    return [Member(f"{at}.eml", len(box.get_bytes(key)), partial(open_email, key)) for at, key in enumerate(keys, 1)]


def load(request: Request) -> EmailMessage:
    if request.kind == "msg":
        from mail.outlook import load_message

        return load_message(request.path)
    with open(request.path, "rb") as file:
        content = file.read().removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(content, policy=email.policy.default)
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise Unreadable(SEALED)
    return message


def leaves(part: MIMEPart) -> Iterator[MIMEPart]:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
    elif part.get_content_subtype() == "alternative":
        # The same text in several forms, of which HTML keeps the tables. An invitation comes as one more form.
        forms = [list(leaves(form)) for form in part.iter_parts()]
        texts = [form for form in forms if form and form[0].get_content_type() in BODIES]
        yield from (leaf for form in forms if form not in texts[:-1] for leaf in form)
    else:
        for inner in part.iter_parts():
            yield from leaves(inner)


def divide(message: EmailMessage) -> tuple[list[MIMEPart], list[Member], dict[str, str]]:
    """Its texts, its files, and the names of those by the addresses that the texts use."""
    bodies, addresses = [], {}
    files: dict[str, Member] = {}
    for part in leaves(message):
        kind = part.get_content_type()
        if kind in BODIES and not part.is_attachment() and not part.get_filename():
            bodies.append(part)
            continue
        name = part.get_filename() or f"attachment{mimetypes.guess_extension(kind) or ''}"
        name = unicodedata.normalize("NFC", " ".join(name.replace("/", "_").split()))
        if name in files:
            name = f"{len(files) + 1}-{name}"
        content = content_of(part)
        files[name] = Member(name, len(content), partial(io.BytesIO, content))
        addresses[f"cid:{str(part.get('Content-ID', '')).strip('<> ')}"] = name
    return bodies, list(files.values()), addresses


def content_of(part: MIMEPart) -> bytes:
    if part.is_multipart():
        return b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, MIMEPart))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def text_of(part: MIMEPart) -> str:
    content = content_of(part)
    try:
        text = content.decode(part.get_content_charset() or "utf-8")
    except (LookupError, UnicodeDecodeError):
        import chardet

        text = content.decode(chardet.detect(content)["encoding"] or "utf-8", "replace")
    return text.replace("\r\n", "\n")
