"""Applies a JSON list of changes to a Word, Excel or PowerPoint file, and says what then differs from the original."""

import argparse
import inspect
import json
from pathlib import Path
from typing import Any

from common import Problem, output_path, run
from compare import describe
from edit_book import BookEditor
from edit_deck import DeckEditor
from edit_document import DocumentEditor
from office_package import Package

TEMPLATES = {".dotx": (".docx", "document"), ".potx": (".pptx", "presentation"), ".xltx": (".xlsx", "sheet")}
TYPE_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def read_changes(path: str) -> list[dict[str, Any]]:
    try:
        changes = json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise Problem(f"{path} is not JSON: {error}.") from None
    changes = changes if isinstance(changes, list) else [changes]
    if not all(isinstance(change, dict) for change in changes):
        raise Problem(
            f'{path} must hold a list of changes, such as [{{"do": "replace", "old": "May", "new": "June"}}].'
        )
    return changes


def apply(editor: Any, change: dict[str, Any]) -> None:
    """A change is the editor's method `do_…`, and its options are that method's parameters."""
    options = dict(change)
    action = getattr(editor, f"do_{options.pop('do', '')}", None)
    if not action:
        known = ", ".join(name[3:] for name in dir(editor) if name.startswith("do_"))
        raise Problem(f'For this kind of file, "do" must be one of: {known}.')
    parameters = inspect.signature(action).parameters
    for name, value in options.items():
        if name not in parameters:
            raise Problem(f'There is no option "{name}". The options are: {", ".join(parameters)}.')
        declared = parameters[name].annotation
        kinds = [getattr(one, "__origin__", one) for one in getattr(declared, "__args__", ())]
        kinds = [declared.__origin__] if hasattr(declared, "__origin__") else kinds or [declared]
        if type(value) not in kinds and not (type(value) is int and float in kinds):
            raise Problem(f'"{name}" must be {" or ".join(TYPE_NAMES[kind] for kind in kinds if kind in TYPE_NAMES)}.')
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in options:
            raise Problem(f'"{name}" is missing.')
    action(**options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original")
    parser.add_argument("output")
    parser.add_argument("changes", nargs="?", help="a JSON file. Without one, a workbook is only computed")
    parser.add_argument("--track", action="store_true", help="record a Word file's changes as tracked changes")
    parser.add_argument("--author", default="Perdure", help="of tracked changes and comments")
    arguments = parser.parse_args()
    changes = read_changes(arguments.changes) if arguments.changes else []
    original, package = Package(arguments.original), Package(arguments.original)
    suffix = Path(arguments.original).suffix.lower()
    suffix, content = TEMPLATES.get(suffix, (suffix, ""))
    if content and (entry := package.type_entry(package.main)) is not None:
        entry.set("ContentType", entry.get("ContentType").replace(".template.", f".{content}."))
    output = output_path(arguments.output, suffix)

    editor: BookEditor | DeckEditor | DocumentEditor
    if package.main.startswith("word/"):
        editor = DocumentEditor(package, arguments.author, track=arguments.track)
    elif arguments.track:
        raise Problem(
            "Only a Word file can hold tracked changes. Leave out --track, and pass on the list of differences."
        )
    else:
        editor = BookEditor(package) if package.main.startswith("xl/") else DeckEditor(package)
    for number, change in enumerate(changes, 1):
        try:
            apply(editor, change)
        # lxml refuses control characters with a ValueError.
        except (Problem, ValueError) as problem:
            raise Problem(f"Change {number}: {str(problem).rstrip('.')}. Nothing was written.") from None
    notes = [] if isinstance(editor, DeckEditor) else editor.finish()
    if any(part.startswith("_xmlsignatures/") for part in package.names):
        notes.append("The file was signed. Any change voids that signature.")
    differences = list(describe(original, package, editor.moves if isinstance(editor, BookEditor) else []))
    package.save(output)
    print(f"Wrote {output}.", *differences, *notes, sep="\n")


if __name__ == "__main__":
    run(main)
