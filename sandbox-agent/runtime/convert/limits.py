"""Ends a reading that takes too much, even while a library's own code is running."""

import os
import resource
import sys
import threading
import time

SECONDS = 270
MEGABYTES = 1024


def watch(refusal: str, seconds: float, megabytes: int) -> None:
    """A thread rather than a resource limit, which LibreOffice and the other programs that we start would inherit."""
    deadline = time.monotonic() + seconds

    def cause() -> str:
        while time.monotonic() < deadline:
            if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > megabytes * 1024:
                return f"it needs more than {megabytes:,} MB of memory. Split it first"
            time.sleep(0.05)
        return f"it takes more than {seconds:g} s. Try again, which goes on from there, or read fewer pages at a time"

    def end() -> None:
        print(f"{refusal}: {cause()}.", file=sys.stderr, flush=True)
        os._exit(1)

    threading.Thread(target=end, daemon=True).start()
