"""Has LibreOffice save a file in a format that we read."""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from reading import Unreadable
from scratch import new_folder

CACHE = Path(tempfile.gettempdir(), ".cache", "converted")
KEPT_FILES = 20


def converted(path: str, extension: str) -> str:
    """The copy is kept, since a long document is read in several calls."""
    with open(path, "rb") as file:
        target = CACHE / f"{hashlib.file_digest(file, 'sha256').hexdigest()[:32]}.{extension}"
    if target.exists():
        target.touch()
        return str(target)
    CACHE.mkdir(parents=True, exist_ok=True)
    made = new_folder() / target.name
    run_converter(path, made)
    os.replace(made, target)
    for old in sorted(CACHE.iterdir(), key=os.path.getmtime)[:-KEPT_FILES]:
        old.unlink(missing_ok=True)
    return str(target)


def run_converter(source: str, target: Path) -> None:
    command = ["office-convert", os.path.abspath(source), str(target)]
    complaint = ""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as converter:
        for line in converter.stderr or ():
            # Progress, while LibreOffice is fetched.
            print(line, end="", file=sys.stderr, flush=True)
            complaint = line.strip() or complaint
    if converter.returncode or not target.exists():
        raise Unreadable(f"LibreOffice could not open it ({complaint.rstrip('.') or 'it is damaged or incomplete'})")
