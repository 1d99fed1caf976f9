"""Lets the sandbox's Python import what arrives while it runs: a set of programs, or what pip has just installed.

This runs at each start, so at first it imports nothing that is not loaded already.
"""

import os
import site
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

PROGRAMS = "/perdure/programs"
# A file for each set of programs that has libraries, which lists them by the name that is imported.
MODULE_LISTS = "/perdure/agent/on-need/python"


def is_only_probing() -> bool:
    """Whether one of the sandbox's libraries is looking for an optional one, as pandas does for dozens."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("importlib", "_frozen_importlib"):
        frame = frame.f_back
    if frame.f_code.co_name == "import_optional_dependency":
        return bool(frame.f_locals.get("errors") != "raise")
    # pandas imports SciPy plainly, within the functions that cannot do without it.
    if frame.f_globals.get("__name__", "").startswith("pandas.") and frame.f_code.co_name != "<module>":
        return False
    return "/site-packages/" in frame.f_code.co_filename or frame.f_code.co_filename.startswith(PROGRAMS)


class LastResort:
    """Asked for a module that nothing else has found."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if path is not None:
            return None
        for programs in os.listdir(MODULE_LISTS):
            with open(f"{MODULE_LISTS}/{programs}") as modules:
                if name in modules.read().split() and not is_only_probing():
                    fetch(programs, name)
        # pip may have made its folder since this process first looked for it.
        new = [folder for folder in late_folders if not sys.path_importer_cache.get(folder) and os.path.isdir(folder)]
        if not new:
            return None
        for folder in new:
            sys.path_importer_cache.pop(folder, None)
        from importlib.machinery import PathFinder

        return PathFinder.find_spec(name)


def fetch(programs: str, name: str) -> None:
    import subprocess

    done = subprocess.run(["/perdure/agent/bin/need", programs], stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        raise ModuleNotFoundError(f"No module named {name!r}. {done.stderr}Or use pip install.", name=name)


# Not in a virtual environment or under `python -s`, which are meant to have only what they were given.
# Nor for pip, which would leave out of the workspace what another host may lack.
if site.ENABLE_USER_SITE and "pip" not in sys.orig_argv[1:4]:
    sets = [f"{PROGRAMS}/{programs}/python" for programs in os.listdir(MODULE_LISTS)]
    installed = site.getusersitepackages()
    if installed not in sys.path:
        sys.path.insert(sys.path.index(site.getsitepackages()[0]), installed)
    sys.path.extend(sets)
    late_folders = [installed, *sets]
    sys.meta_path.append(LastResort)
