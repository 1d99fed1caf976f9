"""Usage: main.py view|parts|decode|encode REQUEST

REQUEST is JSON. `view` and `decode` print a line of JSON and then text in UTF-8, and `parts` prints only lines of JSON.
A refusal is one sentence, the last line on standard error.
"""

import io
import json
import logging
import sys
from typing import Any

import formats
import limits
from kinds import kind_of
from output import print_parts, print_text
from reading import Request, explain, parse_pages


def read(action: str, given: dict[str, Any], name: str) -> None:
    kind = kind_of(given["path"], name)
    # Naming an encoding shows the source of a format that is made of text.
    is_source = given.get("encoding") and not given.get("member") and kind in ("rtf", "eml", "html")
    request = Request(
        given["path"],
        kind="text" if is_source else kind,
        pages=parse_pages(given["page"]) if given.get("page") else None,
        sheet=given.get("sheet"),
        encoding=given.get("encoding"),
        member=given.get("member") or "",
        whole=action == "parts",
        ocr=action == "parts" or bool(given.get("ocr")),
        options=given,
    )
    if action == "parts":
        print_parts(formats.read(request), request.kind)
    else:
        print_text(formats.read(request))


def edit(action: str, given: dict[str, Any]) -> None:
    import text

    if action == "encode":
        sys.stdout.buffer.write(text.encode(sys.stdin.buffer.read().decode(), given["encoding"]))
    else:
        print_text(text.decode(given["path"]))


def main(action: str, given: dict[str, Any]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    logging.disable()
    editing = action in ("decode", "encode")
    name = given.get("name") or given["path"]
    refusal = f"Cannot {'edit' if editing else 'read'} {name}"
    limits.watch(refusal, given.get("seconds", limits.SECONDS), given.get("megabytes", limits.MEGABYTES))
    try:
        if editing:
            edit(action, given)
        else:
            read(action, given, name)
    except Exception as error:  # noqa: BLE001 - Each library has its own errors for a damaged file.
        sys.exit(f"{refusal}: {' '.join(explain(error).splitlines())}.")


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
