"""Installs programs without root, into /workspace/.perdure, where snapshots keep them."""

import argparse
import fcntl
import sys
from pathlib import Path

import conda
import debian
from common import Problem, add_launchers, remove_stale_launchers


def main():
    parser = argparse.ArgumentParser(prog="install-program", description=__doc__)
    parser.add_argument("packages", nargs="+", metavar="PACKAGE", help="such as gcc, postgresql or go=1.26")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--debian", action="store_true", help="from Debian, for what conda-forge lacks: libreoffice-writer")
    how.add_argument("--search", action="store_true", help="look in conda-forge; * stands for any text")
    how.add_argument("--remove", action="store_true", help="remove what came from conda-forge")
    parser.add_argument("--into", type=Path, help="with --debian: unpack into this folder, and put nothing on PATH")
    options = parser.parse_args()

    with open("/tmp/.perdure-install.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if options.search:
            conda.search(options.packages)
        elif options.remove:
            conda.remove(options.packages)
            remove_stale_launchers()
        elif options.debian and options.into:
            debian.install(options.packages, options.into)
        elif options.debian:
            add_launchers(debian.install(options.packages, debian.ROOT), debian.ENVIRONMENT)
        else:
            add_launchers(conda.install(options.packages), {})


try:
    main()
except (Problem, OSError) as problem:
    sys.exit(f"install-program: {problem}")
