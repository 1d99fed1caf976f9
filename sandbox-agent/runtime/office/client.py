"""Hands a job to the engine, and starts one if none is running."""

import contextlib
import json
import socket
import subprocess
import time
from pathlib import Path

from job import ADDRESS, NO_START, OFFICE, TAKEN, Job, Problem

# An engine that ends drops those who wait for it, and a batch may hold many documents that each end one.
TRIES = 100
# No proxy and no secret: the engine serves later commands too, and has no business with the network.
ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    # UNO makes a .config there.
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "FONTCONFIG_FILE": "/perdure/agent/office/fonts.conf",
    "SAL_USE_VCLPLUGIN": "svp",
    "PYTHONPATH": f"{OFFICE}/debian/usr/lib/python3/dist-packages",
}


def start_engine() -> None:
    """It is given a socket that already listens, so that of two who start one, only one does, and neither polls."""
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(ADDRESS)
        except OSError:
            return
        listener.listen(1000)
        command = [f"{OFFICE}/debian/usr/bin/python3", "-SB", str(Path(__file__).with_name("engine.py"))]
        quiet = subprocess.DEVNULL
        if subprocess.call(command, env=ENVIRONMENT, cwd="/", stdin=listener.fileno(), stdout=quiet, stderr=quiet):
            raise Problem(NO_START)


def hand_over(job: Job) -> bytes:
    """The engine's reply, which is empty if it ended meanwhile."""
    for attempt in range(TRIES):
        with contextlib.suppress(ConnectionError), socket.socket(socket.AF_UNIX) as engine:
            engine.connect(ADDRESS)
            engine.sendall(f"{json.dumps(job)}\n".encode())
            with engine.makefile("rb") as replies:
                if replies.readline() == TAKEN:
                    return replies.readline()
        time.sleep(0.002 * attempt)
        start_engine()
    raise Problem(NO_START)


def ask_engine(job: Job) -> None:
    # An earlier document may have been what ended it, so this one gets a fresh engine before it is blamed.
    reply = hand_over(job) or hand_over(job)
    if problem := json.loads(reply) if reply else "ended LibreOffice. It may be damaged, or need more memory.":
        raise Problem(problem)
