"""Makes a tree of unpacked Debian packages run from a folder other than /. No package's own script is run."""

import os
import shlex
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
        list(pool.map(lambda path: redirect(path, draft, root, libraries, loaders), filter(is_elf, paths)))


def is_elf(path):
    if path.is_symlink() or not path.is_file() or "gconv" in path.parts:
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def redirect(path, draft, root, libraries, loaders):
    """Points a program at the tree's own loader and libraries. A library inherits that, unless it has a path itself."""
    loader, own = ask(path, "--print-interpreter"), ask(path, "--print-rpath")
    if path.name.startswith("libc.so") or not (loader or own):
        return
    moved = [f"{root}{folder}" if folder.startswith("/") else folder for folder in own.split(":") if folder]
    changes = ["--force-rpath", "--set-rpath", ":".join([*moved, *libraries])]
    if os.path.basename(loader) in loaders:
        changes += ["--set-interpreter", loaders[os.path.basename(loader)]]
    path.chmod(path.stat().st_mode | 0o200)
    with path.open("rb") as file:
        at_fixed_address = file.read(18)[16] == 2 and os.path.basename(loader) in loaders
    original = path.with_name(f".{path.name}.original")
    if at_fixed_address:
        shutil.copy(path, original)
    run([TOOLS / "patchelf", *changes, path], f"{path.name} could not be made to run from here.")
    if not at_fixed_address:
        return
    # patchelf breaks some of these, such as Python. They are given to the loader as they were.
    own_loader = loaders[os.path.basename(loader)]
    trial = [draft / own_loader.relative_to(root), "--library-path", changes[2].replace(str(root), str(draft))]
    if subprocess.run([*trial, "--list", path], capture_output=True).returncode >= 0:
        return original.unlink()
    start = shlex.join([str(own_loader), "--library-path", changes[2], "--argv0", str(root / path.relative_to(draft))])
    path.write_text(f'#!/bin/sh\nexec {start} {shlex.quote(str(root / original.relative_to(draft)))} "$@"\n')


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
    for binding in draft.glob("usr/lib/python3/dist-packages/uno.py"):
        binding.write_text(binding.read_text().replace("/usr/lib/libreoffice", f"{root}/usr/lib/libreoffice"))
