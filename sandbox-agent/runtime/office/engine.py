"""Keeps a LibreOffice warm, and gives it one job at a time. Runs on the office set's own Python, which has UNO.

Whatever goes wrong, it ends, and the next job starts a new one.
"""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path
from typing import NoReturn

from documents import Desktop, connect, convert
from job import NO_START, OFFICE, TAKEN, Problem

IDLE_SECONDS = 300
START_SECONDS = 120
JOB_SECONDS = 600
# LibreOffice keeps much of what a large document took, and that counts against the sandbox's memory.
KEPT_MB = 700
FOLDER = Path("/tmp/.cache/perdure-office")
PIPE = "perdure-office"
OWN_FONTS = Path("/workspace/.fonts")
FIRST_START = 81


def end() -> NoReturn:
    os.killpg(0, signal.SIGKILL)
    raise SystemExit


def start_office() -> tuple[subprocess.Popen[bytes], Desktop]:
    shutil.rmtree(FOLDER / "tmp", ignore_errors=True)
    for name in ("tmp", "profile/user"):
        (FOLDER / name).mkdir(parents=True, exist_ok=True)
    (FOLDER / "profile/.lock").unlink(missing_ok=True)
    shutil.copyfile(Path(__file__).with_name("settings.xcu"), FOLDER / "profile/user/registrymodifications.xcu")
    command = [
        f"{OFFICE}/debian/usr/lib/libreoffice/program/soffice.bin",
        f"-env:UserInstallation={(FOLDER / 'profile').as_uri()}",
        f"--accept=pipe,name={PIPE};urp;",
        *("--headless", "--norestore", "--nolockcheck"),
    ]
    environment = {**os.environ, "HOME": str(FOLDER), "TMPDIR": str(FOLDER / "tmp")}
    office = None
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        # It asks to be started again after it has made a profile.
        if not office or office.poll() == FIRST_START:
            office = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL)
        if office.returncode not in (None, FIRST_START):
            break
        if desktop := connect(PIPE):
            return office, desktop
        time.sleep(0.05)
    raise Problem(NO_START)


def surroundings() -> list[float]:
    """Changes when a running LibreOffice would miss new fonts, or has lost its folder."""
    return [OWN_FONTS.stat().st_mtime if OWN_FONTS.exists() else 0, FOLDER.exists()]


def reply(client: socket.socket, problem: str | None) -> None:
    client.sendall(f"{json.dumps(problem)}\n".encode())


def watch(client: socket.socket, done: threading.Event) -> None:
    """A job cannot be cancelled. If its command is stopped, or it hangs, LibreOffice has to go."""
    with client:
        has_left = select.select([client], [], [], JOB_SECONDS)[0]
        if done.is_set():
            return
        try:
            if not has_left:
                reply(client, f"took over {JOB_SECONDS // 60} minutes to convert.")
        finally:
            end()


def serve(listener: socket.socket) -> None:
    running: tuple[subprocess.Popen[bytes], Desktop] | None = None
    known: list[float] = []
    while select.select([listener], [], [], IDLE_SECONDS)[0]:
        with listener.accept()[0] as client, client.makefile("rb") as requests:
            if running and (running[0].poll() is not None or surroundings() != known):
                return
            request = requests.readline()
            client.sendall(TAKEN)
            done = threading.Event()
            threading.Thread(target=watch, args=[client.dup(), done], daemon=True).start()
            problem = None
            try:
                if not running:
                    running = start_office()
                    known = surroundings()
                convert(running[1], json.loads(request))
            except Problem as found:
                problem = str(found)
            done.set()
            reply(client, problem)
        if not running or int(Path(f"/proc/{running[0].pid}/statm").read_text().split()[1]) > KEPT_MB * 256:
            return


# Away from the command that started it, whose end or timeout must not be its own.
if __name__ == "__main__" and os.fork() == 0:
    os.setsid()
    try:
        # By this name the sandbox's agent knows that it changes nobody's files.
        Path("/proc/self/comm").write_text("perdure-office")
        serve(socket.socket(fileno=0))
    finally:
        end()
