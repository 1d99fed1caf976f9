"""How an engine answers the reader: a line of JSON for each line that names a file, until the reader is gone."""

import json
import os
import sys
from collections.abc import Callable

THREADS = int(os.environ["OMP_NUM_THREADS"])


def serve(recognize: Callable[[str], object]) -> None:
    for line in sys.stdin:
        try:
            answer = {"result": recognize(line.rstrip("\n"))}
        except Exception as error:  # noqa: BLE001 - The reader words the refusal.
            answer = {"error": str(error)[:300] or type(error).__name__}
        print(json.dumps(answer), flush=True)
