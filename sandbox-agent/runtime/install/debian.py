"""Debian's packages, unpacked into a folder with all that they depend on, so that they run on any system."""

import json
import os
import platform
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import CACHE, PACKAGES, Problem, run, say
from relocate import relocate

ROOT = PACKAGES / "debian"
ENVIRONMENT = {"FONTCONFIG_FILE": "/perdure/agent/fonts.conf"}
WORK = CACHE / "apt"
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
# What packages ask of a desktop or of a system's administration, and a sandbox does without.
NOT_NEEDED = """adduser adwaita-icon-theme dbus-session-bus dconf-gsettings-backend debconf default-dbus-session-bus
    dpkg gsettings-backend init-system-helpers ucf x11-utils xdg-utils""".split()


def install(packages, root):
    """Returns the programs of the packages that were named."""
    if not shutil.which("apt-get"):
        raise Problem("Debian's packages take apt, which this system lacks. Install it on the host, or use Docker.")
    record = root / "packages.json"
    wanted = sorted({*packages, *(json.loads(record.read_text()) if record.exists() else [])})
    # Made aside and swapped in, so that a failure leaves what was there.
    draft = root.with_name(f"{root.name}.new")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        say(f"Downloading {', '.join(wanted)} from Debian")
        archives = download(wanted)
        say(f"Unpacking {len(archives)} packages")
        draft.mkdir(parents=True)
        with ThreadPoolExecutor(4) as pool:
            listings = dict(zip(archives, pool.map(lambda archive: unpack(archive, draft), archives)))
        relocate(draft, root)
        (draft / record.name).write_text(json.dumps(wanted))
        shutil.rmtree(root, ignore_errors=True)
        draft.rename(root)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(WORK, ignore_errors=True)
    # libreoffice-writer has its programs in libreoffice-common.
    families = {name.split("-")[0] for name in packages}
    own = (files for archive, files in listings.items() if archive.name.split("_")[0].split("-")[0] in families)
    paths = (root / file for files in own for file in files)
    return [path for path in paths if path.parent.name in ("bin", "sbin") and is_on_path(path, root)]


def is_on_path(path, root):
    return path.parent.parent in (root, root / "usr") and path.is_file()


def sources(release=None):
    if named := os.environ.get("PERDURE_APT_SOURCES"):
        return named
    system = platform.freedesktop_os_release()
    # A Debian system has the keys of its own release. Any other has none, and relies on HTTPS alone.
    signed = system.get("ID") == "debian" and KEYRING.exists()
    release = release or (system.get("VERSION_CODENAME", "stable") if signed else "stable")
    trust = f"[signed-by={KEYRING}]" if signed else "[trusted=yes]"
    return (
        f"deb {trust} https://deb.debian.org/debian {release} main\n"
        f"deb {trust} https://deb.debian.org/debian-security {release}-security main"
    )


def download(packages, work=WORK, release=None):
    """apt is told that nothing is installed, so it fetches everything down to the C library."""
    shutil.rmtree(work, ignore_errors=True)
    for folder in ("etc/apt.conf.d", "etc/preferences.d", "etc/sources.list.d", "lists/partial", "archives/partial"):
        (work / folder).mkdir(parents=True)
    (work / "etc/sources.list").write_text(f"{sources(release)}\n")
    provides = ", ".join(f"{name} (= 99:0)" for name in NOT_NEEDED)
    (work / "status").write_text(
        f"Package: sandbox\nStatus: install ok installed\nVersion: 1\nArchitecture: all\nProvides: {provides}\n"
    )
    settings = {
        "Dir::Etc": work / "etc",
        "Dir::State": work,
        "Dir::State::status": work / "status",
        "Dir::Cache": work,
        "Dir::Log": work,
        "Acquire::Languages": "none",
        "Acquire::https::CaInfo": os.environ.get("SSL_CERT_FILE", ""),
        "APT::Install-Recommends": "false",
        "APT::Update::Error-Mode": "any",
        "Debug::NoLocking": "true",
    }
    (work / "apt.conf").write_text("".join(f'{name} "{value}";\n' for name, value in settings.items()))
    environment = {**os.environ, "APT_CONFIG": str(work / "apt.conf")}

    run(["apt-get", "-qq", "update"], "Debian's list of packages could not be fetched.", env=environment)
    fetch = ["apt-get", "-qq", "install", "--download-only", "--", *packages]
    run(fetch, "Nothing was installed.", env=environment)
    return sorted((work / "archives").glob("*.deb"))


def unpack(archive, folder):
    return run(["dpkg-deb", "--vextract", archive, folder], f"{archive.name} could not be unpacked.").splitlines()
