"""Builds a set of environments/on-need, outside any sandbox: program_set.py FOLDER JSON.

Each line of output is progress. FOLDER appears whole or not at all.
"""

import fcntl
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

import debian
from common import TOOLS, Problem, run
from conda import FROM_CHANNEL
from relocate import relocate

# Named, so that a document looks the same on every host.
DEBIAN_RELEASE = "trixie"
REPORT_SECONDS = 5
# The system's come first, since they hold a company's own. A slim image has none.
AUTHORITIES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", f"{TOOLS}/../ssl/cacert.pem"]


@dataclass
class Build:
    draft: Path
    scratch: Path
    seen_at: Path
    """Where sandboxes will find it, which is written into its programs."""
    spec: dict[str, list[str]]


def say(text: str) -> None:
    try:
        os.write(1, f"{text}\n".encode())
    except BrokenPipeError:
        # Whoever asked has gone. The installers that this started go too.
        os.killpg(0, signal.SIGKILL)


def add_debian(build: Build) -> None:
    archives = debian.download(build.spec["debian"], build.scratch / "apt", DEBIAN_RELEASE)
    say(f"Unpacking {len(archives)} packages")
    root = build.draft / "debian"
    root.mkdir()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda archive: debian.unpack(archive, root), archives))
    shutil.rmtree(build.scratch / "apt")
    relocate(root, build.seen_at / "debian")


def add_conda(build: Build) -> None:
    places = ["--prefix", build.draft / "conda", "--relocate-prefix", build.seen_at / "conda"]
    # Copied, since links to a cache would share the changes of mode below, and those of `finish`.
    command = [TOOLS / "micromamba", "create", "--yes", "--always-copy", *places, *FROM_CHANNEL]
    own = {"MAMBA_ROOT_PREFIX": str(build.scratch / "mamba"), "MAMBA_SSL_VERIFY": os.environ["SSL_CERT_FILE"]}
    environment = {**own, **os.environ}
    run([*command, *build.spec["conda"]], "conda-forge's packages could not be installed.", env=environment)


def add_pypi(build: Build) -> None:
    """The sandbox's own libraries are left out. Wheels only, so that no package's code runs on the host."""
    left_out = build.scratch / "left-out.txt"
    left_out.write_text("\n".join([*(own.name for own in distributions()), *build.spec["without"]]))
    command = [TOOLS / "uv", "pip", "install", "--quiet", "--python", sys.executable, "--only-binary=:all:"]
    places = ["--target", build.draft / "python", "--cache-dir", build.scratch / "uv", "--excludes", left_out]
    run([*command, *places, *build.spec["pypi"]], "PyPI's packages could not be installed.")
    # Sandboxes cannot write bytecode here. A file that does not compile fails only if it is imported.
    compiler = [sys.executable, "-I", "-m", "compileall", "-qq", "-j", "4", "-x", "/tests/", "."]
    subprocess.run(compiler, cwd=build.draft / "python", capture_output=True, check=False)
    for script in build.draft.glob("python/bin/*"):
        script.write_bytes(script.read_bytes().replace(os.fsencode(sys.executable), b"/perdure/tools/bin/python3", 1))


def add_npm(build: Build) -> None:
    places = ["--prefix", build.draft, "--cache", build.scratch / "npm"]
    command = [TOOLS / "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", *places]
    # With no network, npm would otherwise retry for minutes.
    patience = ["--fetch-retry-mintimeout=500", "--fetch-retry-maxtimeout=2000", "--fetch-timeout=60000"]
    run([*command, *patience, *build.spec["npm"]], "npm's packages could not be installed.")


def add_file(draft: Path, file: dict[str, str]) -> None:
    target = draft / file["to"]
    command = [TOOLS / "curl", "--fail", "--silent", "--show-error", "--location", "--retry", "3", "--create-dirs"]
    run([*command, "--speed-time", "60", "--output", target, file["from"]], f"{target.name} could not be fetched.")
    with target.open("rb") as content:
        if hashlib.file_digest(content, "sha256").hexdigest() != file["sha256"]:
            raise Problem(f"{target.name} does not match its checksum.")


def finish(draft: Path, script: str) -> None:
    environment = {**os.environ, "RUNTIME": str(Path(__file__).parent.parent), "PYTHONPATH": str(draft / "python")}
    done = subprocess.run(["sh", "-ec", script], cwd=draft, env=environment, stderr=subprocess.PIPE, check=False)
    if done.returncode != 0:
        raise Problem("\n".join(done.stderr.decode(errors="replace").strip().splitlines()[-12:]))


def report_growth(work: Path) -> None:
    """The installers tell nothing that could be summed, so progress is what they have written."""
    while True:
        time.sleep(REPORT_SECONDS)
        usage = subprocess.run(["du", "-sm", work], capture_output=True, text=True, check=False).stdout
        say(f"{int(usage.split()[0]) if usage else 0:,} MB written")


def build_set(folder: Path, request: str) -> None:
    spec = json.loads(request)
    drafts = folder.parent / ".drafts" / folder.name
    shutil.rmtree(drafts, ignore_errors=True)
    drafts.mkdir(parents=True, exist_ok=True, mode=0o700)
    work = Path(tempfile.mkdtemp(dir=drafts))
    build = Build(work / "set", work / "scratch", Path(spec["seenAt"]), spec)
    sources: dict[str, Callable[[Build], None]] = {
        "debian": add_debian,
        "conda": add_conda,
        "pypi": add_pypi,
        "npm": add_npm,
    }
    try:
        build.draft.mkdir()
        build.scratch.mkdir()
        # So that no project's settings, such as a package.json, are picked up.
        os.chdir(build.scratch)
        threading.Thread(target=report_growth, args=[work], daemon=True).start()
        with ThreadPoolExecutor() as pool:
            steps = [pool.submit(add, build) for source, add in sources.items() if spec[source]]
            steps += [pool.submit(add_file, build.draft, file) for file in spec["files"]]
        for step in steps:
            step.result()
        finish(build.draft, spec["finish"])
        run(["chmod", "-R", "a+rX,go-w,ug-s", build.draft], "The programs could not be made readable.")
        # Or a power cut could leave the name without the files.
        run(["sync", "--file-system", build.draft], "The programs could not be written to disk.")
        build.draft.rename(folder)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def main(folder: Path, request: str) -> None:
    os.umask(0o022)
    os.environ["PATH"] = f"{TOOLS}:{os.environ.get('PATH', os.defpath)}"
    trusted = os.environ.setdefault("SSL_CERT_FILE", next(filter(os.path.exists, AUTHORITIES)))
    os.environ.setdefault("NODE_EXTRA_CA_CERTS", trusted)
    if json.loads(request)["debian"] and not shutil.which("apt-get"):
        raise Problem("Some are Debian's packages, which take apt. Install apt on the host, or use Docker.")
    (folder.parent / ".drafts").mkdir(parents=True, exist_ok=True, mode=0o700)
    # The kernel's lock ends with its holder, and also holds between containers.
    with (folder.parent / ".drafts" / f"{folder.name}.lock").open("w") as lock:
        for tick in range(sys.maxsize):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if tick % REPORT_SECONDS == 0:
                    say("Another process on this host is fetching them")
                time.sleep(1)
        if not folder.exists():
            build_set(folder, request)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2])
    except (Problem, OSError) as problem:
        sys.exit(str(problem))
