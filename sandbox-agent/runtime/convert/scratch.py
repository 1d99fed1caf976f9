"""A folder for what is unpacked or converted on the way."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

FOLDERS = Path(tempfile.gettempdir(), ".cache", "reading")


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=own_folder()))


@cache
def own_folder() -> Path:
    FOLDERS.mkdir(parents=True, exist_ok=True)
    # A reader is killed as soon as enough has been read, so the next one tidies up after it.
    for left in FOLDERS.iterdir():
        if not Path("/proc", left.name).exists():
            shutil.rmtree(left, ignore_errors=True)
    folder = FOLDERS / str(os.getpid())
    folder.mkdir(exist_ok=True)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
