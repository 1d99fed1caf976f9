"""Makes a tree of unpacked Debian packages run from a folder other than /. No package's own script is run."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from common import TOOLS, run

UNREAD = ("usr/share/doc", "usr/share/man", "usr/share/locale")


def relocate(draft, root):
    """Changes the files in `draft` so that they work once it is `root`."""
    for folder in UNREAD:
        shutil.rmtree(draft / folder, ignore_errors=True)
    set_up_libreoffice(draft, root)
    paths = [folder / name for folder, folders, files in draft.walk() for name in (*folders, *files)]
    for link in (path for path in paths if path.is_symlink() and path.readlink().is_absolute()):
        target = draft / link.readlink().relative_to("/")
        link.unlink()
        link.symlink_to(os.path.relpath(target, link.parent))

    folders = [*draft.glob("lib/*-linux-*"), *draft.glob("usr/lib/*-linux-*"), draft / "usr/lib"]
    libraries = [str(root / folder.relative_to(draft)) for folder in folders]
    loaders = {path.name: root / path.relative_to(draft) for folder in folders for path in folder.glob("ld-linux*")}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda path: redirect(path, root, libraries, loaders), filter(is_elf, paths)))


def is_elf(path):
    if path.is_symlink() or not path.is_file() or "gconv" in path.parts:
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def redirect(path, root, libraries, loaders):
    """Points a program at the tree's own loader and libraries. A library inherits that, unless it has a path itself."""
    loader, own = ask(path, "--print-interpreter"), ask(path, "--print-rpath")
    if path.name.startswith("libc.so") or not (loader or own):
        return
    moved = [f"{root}{folder}" if folder.startswith("/") else folder for folder in own.split(":") if folder]
    changes = ["--force-rpath", "--set-rpath", ":".join([*moved, *libraries])]
    if os.path.basename(loader) in loaders:
        changes += ["--set-interpreter", loaders[os.path.basename(loader)]]
    path.chmod(path.stat().st_mode | 0o200)
    run([TOOLS / "patchelf", *changes, path], f"{path.name} could not be made to run from here.")


def ask(path, question):
    return subprocess.run([TOOLS / "patchelf", question, path], capture_output=True, text=True).stdout.strip()


def set_up_libreoffice(draft, root):
    """Does what its packages' scripts would, and mends the paths in its settings."""
    office = draft / "usr/lib/libreoffice"
    if not (office / "share/.registry").is_dir():
        return
    shutil.copytree(office / "share/.registry", draft / "etc/libreoffice/registry", dirs_exist_ok=True)
    for settings in (*office.glob("program/*rc"), *draft.glob("etc/libreoffice/*rc")):
        if not settings.is_symlink():
            text = settings.read_text()
            for folder in ("/usr/lib/libreoffice", "/etc/libreoffice", "/usr/share/java"):
                text = text.replace(f"file://{folder}", f"file://{root}{folder}")
            settings.write_text(text)
