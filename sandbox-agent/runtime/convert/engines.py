"""Asks the models in ../engines. Each runs in a process of its own, outside the reader's cap on memory."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from reading import Unreadable

PROGRAMS = Path("/perdure/programs")
CACHE = Path(tempfile.gettempdir(), ".cache", "recognized")


def remembered(asked: str, content: bytes, work: Callable[[bytes], Any]) -> Any:
    """A long file is read in several calls, each of which starts at its beginning."""
    kept = CACHE / hashlib.sha256(asked.encode() + b"\0" + content).hexdigest()
    if kept.exists():
        return json.loads(kept.read_bytes())
    answer = work(content)
    CACHE.mkdir(parents=True, exist_ok=True)
    draft = kept.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(answer))
    draft.replace(kept)
    return answer


def libraries_of(programs: str) -> str:
    """Waits until the host has that set of programs."""
    needed = subprocess.run(["need", programs], stderr=subprocess.PIPE, text=True, check=False)
    if needed.returncode:
        raise Unreadable(needed.stderr.strip().rpartition("\n")[2].rstrip("."))
    return str(PROGRAMS / programs / "python")


@cache
def start(engine: str, *sets: str) -> subprocess.Popen[bytes]:
    script = Path(__file__).parent.parent / "engines" / f"{engine}.py"
    # Without the proxy, which is the only way out: ONNX Runtime would report to its makers.
    environment = {
        "PYTHONPATH": os.pathsep.join(libraries_of(programs) for programs in sets),
        "OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "2"),
        "ORT_DISABLE_TELEMETRY": "1",
    }
    command = [sys.executable, "-s", "-B", "-W", "ignore", str(script)]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def ask(process: subprocess.Popen[bytes], content: bytes) -> Any:
    assert process.stdin and process.stdout
    with tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        if process.poll() is None:
            os.write(process.stdin.fileno(), f"{file.name}\n".encode())
        line = process.stdout.readline()
    if not line:
        start.cache_clear()
        raise Unreadable("its recognition ended early, perhaps for lack of memory")
    answer = json.loads(line)
    if "error" in answer:
        raise Unreadable(f"its recognition failed ({answer['error']})")
    return answer["result"]
