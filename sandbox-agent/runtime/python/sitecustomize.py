"""Lets the sandbox's Python use what arrives while it runs: a set of programs, or what pip has just installed.

This runs at each start, so at first it imports nothing that is not loaded already.
"""

import os
import site
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

PROGRAMS = "/perdure/programs"
# Each has a file for a set of programs, which lists what that set brings.
MODULES = "/perdure/agent/on-need/modules"
COMMANDS = "/perdure/agent/on-need/commands"


def missing_set_with(lists: str, name: str) -> str | None:
    for programs in os.listdir(lists):
        with open(f"{lists}/{programs}") as listed:
            if name in listed.read().split() and not os.path.isdir(f"{PROGRAMS}/{programs}"):
                return programs
    return None


def fetch(programs: str) -> str:
    """Why it failed, if it did."""
    import subprocess

    done = subprocess.run(["/perdure/agent/bin/need", programs], stderr=subprocess.PIPE, text=True, check=False)
    # A pandas that started without PyArrow takes it for a very old one, and breaks it with a patch for those.
    if compatibility := sys.modules.get("pandas.compat"):
        vars(compatibility)["pa_version_under14p1"] = False
    return done.stderr


def is_only_probing() -> bool:
    """Whether a library is looking for one that it can do without, as pandas does for dozens."""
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
        programs = missing_set_with(MODULES, name)
        if programs and not is_only_probing() and (failure := fetch(programs)) and missing_set_with(MODULES, name):
            raise ModuleNotFoundError(f"No module named {name!r}. {failure}Or use pip install.", name=name)
        # Python remembers that a folder was not there, and does not look again.
        new = [folder for folder in late_folders if not sys.path_importer_cache.get(folder) and os.path.isdir(folder)]
        if not new:
            return None
        for folder in new:
            sys.path_importer_cache.pop(folder, None)
        from importlib.machinery import PathFinder

        return PathFinder.find_spec(name)


def fetch_before_starting(event: str, details: tuple[object, ...]) -> None:
    """A script that gives soffice ten seconds does not mean them for its download."""
    if event != "subprocess.Popen" or not isinstance(command := details[1], list | tuple):
        return
    # The first words, as of `timeout 30 soffice` or `sh -c soffice`.
    for word in " ".join(map(str, command[:4])).split()[:5]:
        programs = missing_set_with(COMMANDS, word)
        if programs and command[0] != "/perdure/agent/bin/need" and is_stand_in(word):
            fetch(programs)


def is_stand_in(command: str) -> bool:
    import shutil

    return shutil.which(command) == f"/perdure/agent/on-need/bin/{command}"


# Not in a virtual environment or under `python -s`, which are meant to have only what they were given.
# Nor for pip, which would leave out of the workspace what another host may lack.
if site.ENABLE_USER_SITE and "pip" not in sys.orig_argv[1:4]:
    installed = site.getusersitepackages()
    late_folders = [installed, *(f"{PROGRAMS}/{programs}/python" for programs in os.listdir(MODULES))]
    if installed not in sys.path:
        sys.path.insert(sys.path.index(site.getsitepackages()[0]), installed)
    sys.path.extend(late_folders[1:])
    sys.meta_path.append(LastResort)
    # Only for a skill's scripts, which the model cannot change, since a hook slows all that Python audits.
    if os.path.realpath(sys.argv[0]).startswith("/perdure/skills/"):
        sys.addaudithook(fetch_before_starting)
