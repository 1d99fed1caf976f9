"""Audio and video, as a transcript with times."""

import re
import time
from collections.abc import Iterator
from itertools import chain

import image
import transcribers
from reading import Document, Part, Request, Unreadable
from sound import Recording, clock

#: A call that has worked this long gives what it has, well before the reader's limit.
PATIENCE_SECONDS = 150
#: The length that an MP3 file declares can be an estimate.
LENGTH_TOLERANCE = 0.95


def read(request: Request) -> Document:
    recording = Recording(request.path)
    start = parse_time(str(request.options.get("start") or "0"))
    if recording.seconds and start > recording.seconds:
        raise Unreadable(f"it is {clock(recording.seconds)} long, so there is no {clock(start)}")
    length = f", {clock(recording.seconds)} long" if recording.seconds else ""
    notes = [f"{'Video' if recording.is_video else 'Audio'}{length}."]
    frames, missing = None, []
    if recording.is_video:
        if not request.whole:
            frames = recording.frame_at(start) if request.options.get("start") else recording.frames()
        what = f"its pictures{', but for what is shown here' if frames else ''}"
        missing.append(request.left_out(what, how="To see one, set start to its time"))
    if recording.tracks > 1:
        what = f"all but the first of its {recording.tracks} sound tracks"
        missing.append(request.left_out(what, how="Save one as a file with Python's av"))
    settings = request.options.get("media")
    transcriber = transcribers.choose(settings if isinstance(settings, dict) else {})
    notes.append(transcriber.note if recording.tracks else "It has no sound.")
    parts = transcript(request, recording, transcriber, start) if recording.tracks else ()
    picture = image.for_model(frames) if frames else None
    return Document(notes, chain((Part(f"{line}\n") for line in missing), parts), picture)


def parse_time(given: str) -> float:
    if not re.fullmatch(r"(\d{1,4}:){0,2}\d{1,6}(\.\d+)?", given.strip()):
        raise Unreadable(f'"{given}" is no time. Give one such as "12:30"')
    return sum(float(part) * pow(60.0, place) for place, part in enumerate(reversed(given.split(":"))))


def transcript(
    request: Request, recording: Recording, transcriber: transcribers.Transcriber, start: float
) -> Iterator[Part]:
    deadline, end, has_speech = time.monotonic() + PATIENCE_SECONDS, 0.0, False
    # Always cut from the beginning, so that the stretches are those in the cache.
    for stretch in recording.stretches():
        end = stretch.end
        if end <= start:
            continue
        if has_speech and not request.whole and time.monotonic() > deadline:
            how = f'To go on, set start="{clock(stretch.start + 1)}"'
            yield Part(
                request.left_out(f"the rest, from {clock(stretch.start)}", how=how) + "\n", seconds=stretch.start
            )
            return
        heard = transcriber.hear(stretch.samples)
        has_speech |= bool(heard)
        lines = [f"[{clock(stretch.start + second)}] {' '.join(text.split())}" for second, text in heard]
        if stretch.damaged:
            lines.append(request.left_out(f"damaged sound between {clock(stretch.start)} and {clock(end)}"))
        if lines:
            yield Part("\n".join(lines) + "\n", seconds=round(stretch.start + (heard[0][0] if heard else 0), 1))
    if end + 1 < (recording.sound_seconds or recording.seconds or 0) * LENGTH_TOLERANCE:
        yield Part(request.left_out(f"anything after {clock(end)}, where its sound ends") + "\n", seconds=end)
    elif not has_speech and not request.whole:
        yield Part("[No speech was heard]\n")
