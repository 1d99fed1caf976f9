"""Run in a sandbox. Makes a conda channel and a Debian repository, and uploads them to the address that is given."""

import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen


def upload(path, content):
    urlopen(Request(f"{sys.argv[1]}/{path}", content, method="PUT"))


def conda_package(name, scripts, depends=()):
    index = {"name": name, "version": "1", "build": "0", "build_number": 0, "depends": depends, "noarch": "generic"}
    files = {f"bin/{program}": f"#!/bin/sh\n{script}\n".encode() for program, script in scripts.items()}
    paths = [
        {"_path": path, "path_type": "hardlink", "sha256": hashlib.sha256(text).hexdigest(), "size_in_bytes": len(text)}
        for path, text in files.items()
    ]
    files["info/index.json"] = json.dumps(index).encode()
    files["info/paths.json"] = json.dumps({"paths": paths, "paths_version": 1}).encode()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text))
    content, filename = packed.getvalue(), f"{name}-1-0.tar.bz2"
    upload(f"conda/noarch/{filename}", content)
    return filename, {**index, "subdir": "noarch", "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def debian_package(name, files, depends=None):
    """Each of `files` is a file to copy, or a script."""
    root = Path(tempfile.mkdtemp())
    control = f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: nobody\nDescription: {name}\n"
    control += f"Depends: {depends}\n" if depends else ""
    for path, source in {**files, "DEBIAN/control": control}.items():
        target = root / path.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target) if isinstance(source, Path) else target.write_text(source)
        target.chmod(0o755)
    subprocess.check_output(["dpkg-deb", "--root-owner-group", "-Znone", "--build", root, f"{root}.deb"])
    content = Path(f"{root}.deb").read_bytes()
    upload(f"debian/{name}.deb", content)
    return f"{control}Filename: {name}.deb\nSize: {len(content)}\nSHA256: {hashlib.sha256(content).hexdigest()}\n"


conda = [
    conda_package("greet", {"greet": "exec greet-words"}, ["greet-words"]),
    conda_package("greet-words", {"greet-words": "echo from conda", "python": "echo the wrong Python"}),
]
upload("conda/noarch/repodata.json", json.dumps({"info": {"subdir": "noarch"}, "packages": dict(conda)}).encode())

libraries = [Path(path).resolve() for path in re.findall(r"/\S+", subprocess.getoutput("ldd /bin/cat"))]
debian = [
    debian_package("libc6", {str(path): path for path in libraries}),
    debian_package("show", {"usr/bin/show": Path("/bin/cat")}, "libc6"),
    debian_package("chromium", {"usr/lib/chromium/chromium": '#!/bin/sh\nexec /usr/lib/chromium/chromium "$@"\n'}),
]
upload("debian/Packages", "\n".join(debian).encode())
