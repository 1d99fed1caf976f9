"""Packages from conda-forge, which are built to run from any folder."""

import json
import os
import re

from common import CACHE, PACKAGES, TOOLS, run, say

PREFIX = PACKAGES / "conda"
CHANNEL = os.environ.get("PERDURE_CONDA_CHANNEL", "conda-forge")
FROM_CHANNEL = ["--override-channels", "--channel", CHANNEL]


def micromamba(arguments, advice):
    environment = {
        **os.environ,
        # Downloads stay out of snapshots, so nothing that is installed may link to them.
        "HOME": str(CACHE),
        "MAMBA_ROOT_PREFIX": str(CACHE / "mamba"),
        "MAMBA_ALWAYS_COPY": "true",
        "MAMBA_SSL_VERIFY": os.environ.get("SSL_CERT_FILE", "true"),
    }
    CACHE.mkdir(parents=True, exist_ok=True)
    return run([TOOLS / "micromamba", *arguments, "--no-rc", "--yes"], advice, env=environment)


def install(specs):
    """Returns the programs of the packages that were named."""
    say(f"Installing {', '.join(specs)}")
    verb = "install" if (PREFIX / "conda-meta" / "history").exists() else "create"
    advice = "Nothing was installed. Look the name up with --search, or try --debian."
    micromamba([verb, "--prefix", PREFIX, *FROM_CHANNEL, *specs], advice)
    names = {re.match(r"[\w.+-]*", spec)[0].lower() for spec in specs}
    records = (json.loads(path.read_text()) for path in (PREFIX / "conda-meta").glob("*.json"))
    files = (PREFIX / file for record in records if record["name"] in names for file in record["files"])
    return [file for file in files if file.parent == PREFIX / "bin" and file.is_file()]


def search(patterns):
    for pattern in patterns:
        say(micromamba(["search", *FROM_CHANNEL, pattern], "The search failed.").strip())


def remove(names):
    micromamba(["remove", "--prefix", PREFIX, *names], "Nothing was removed.")
