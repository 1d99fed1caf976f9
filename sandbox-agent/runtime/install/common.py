import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

PACKAGES = Path("/workspace/.perdure")
TOOLS = Path(sys.executable).parent
CACHE = Path("/tmp/.cache")
MARK = "# Written by install-program."


class Problem(Exception):
    """Worded for whoever ran the command."""


def say(text):
    print(text, flush=True)


def run(command, advice, **options):
    """The command's output. Of a failure, the last lines and the advice."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", **options)
    if done.returncode != 0:
        raise Problem("\n".join([*done.stdout.strip().splitlines()[-12:], advice]))
    return done.stdout


def add_launchers(programs, environment):
    """Puts programs first on PATH. Scripts, not links, since many find their files by their own path."""
    (PACKAGES / "bin").mkdir(parents=True, exist_ok=True)
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in environment.items())
    for program in programs:
        launcher = PACKAGES / "bin" / program.name
        launcher.unlink(missing_ok=True)
        launcher.write_text(f'#!/bin/sh\n{MARK}\n{exports}exec {shlex.quote(str(program))} "$@"\n')
        launcher.chmod(0o755)
    names = sorted(program.name for program in programs)
    more = f" and {len(names) - 30} more" if len(names) > 30 else ""
    say(f"Installed. On PATH: {', '.join(names[:30])}{more}." if names else "Installed.")


def remove_stale_launchers():
    for launcher in (PACKAGES / "bin").glob("*"):
        if not launcher.is_file() or launcher.stat().st_size > 4096:
            continue
        text = launcher.read_text(errors="replace")
        found = re.search(r"^exec (.+) \"\$@\"$", text, re.MULTILINE)
        if MARK in text and found and not os.path.exists(shlex.split(found[1])[0]):
            launcher.unlink()
    say("Removed.")
