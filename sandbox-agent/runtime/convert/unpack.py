"""Usage: unpack.py ZIP NAME

Writes the files of a zip under numbers, so that no name can lead anywhere. Prints a line of JSON for each: its name,
and its path or why it could not be had.
"""

import sys
import tempfile
from pathlib import Path

import archives
import limits
from members import save
from output import print_json
from reading import Request, explain


def unpack(path: str) -> None:
    request, folder = Request(path), Path(tempfile.mkdtemp())
    for number, member in enumerate(archives.members(request)):
        target = folder / str(number)
        try:
            save(member, target, request.allowance)
            print_json({"name": member.name, "path": str(target)})
        except Exception as error:  # noqa: BLE001 - Each way of packing has its own errors for a damaged file.
            print_json({"name": member.name, "failed": explain(error)})


if __name__ == "__main__":
    refusal = f"Cannot read {sys.argv[2]}"
    limits.watch(refusal, limits.SECONDS, limits.MEGABYTES)
    try:
        unpack(sys.argv[1])
    except Exception as error:  # noqa: BLE001 - As above.
        sys.exit(f"{refusal}: {explain(error)}.")
