"""Opens audio and video with FFmpeg's libraries."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import engines
import numpy as np
from PIL import Image, ImageDraw
from reading import Unreadable

RATE = 16_000
#: Whisper hears 30 seconds at once. A stretch ends at the quietest moment between these.
SHORTEST, LONGEST = 18 * RATE, 29 * RATE
QUIET = RATE // 5
FRAMES_ACROSS = 3
FRAME_SIDE = 520


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float
    #: 16 bits, one channel.
    samples: bytes
    damaged: bool


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


class Recording:
    def __init__(self, path: str) -> None:
        sys.path.append(engines.libraries_of("audio"))
        self.av: Any = import_module("av")
        self.path = path
        with self.open() as file:
            self.seconds: float | None = file.duration and file.duration / self.av.time_base
            self.tracks = len(file.streams.audio)
            sound = next(iter(file.streams.audio), None)
            self.sound_seconds = float(sound.duration * sound.time_base) if sound and sound.duration else None
            # An album's cover is a video stream too.
            cover = self.av.stream.Disposition.attached_pic
            self.is_video = any(not stream.disposition & cover for stream in file.streams.video)

    def open(self) -> Any:
        try:
            return self.av.open(self.path, options={"protocol_whitelist": "file"})
        except (self.av.InvalidDataError, EOFError):
            raise Unreadable("it is damaged or incomplete") from None

    def samples(self) -> Iterator[tuple[bytes, bool]]:
        """Silence stands in for a damaged piece, so that later times stay right."""
        shape, resampler = None, None
        with self.open() as file:
            for packet in file.demux(audio=0):
                try:
                    frames = packet.decode()
                except self.av.InvalidDataError:
                    yield bytes(2 * min(int((packet.duration or 0) * packet.time_base * RATE), RATE)), True
                    continue
                for frame in frames:
                    # Recordings that were joined can differ in these.
                    if resampler is None or shape != (frame.format.name, frame.layout.name, frame.rate):
                        shape = (frame.format.name, frame.layout.name, frame.rate)
                        resampler = self.av.AudioResampler("s16", "mono", RATE)
                    yield b"".join(made.to_ndarray().tobytes() for made in resampler.resample(frame)), False

    def stretches(self) -> Iterator[Stretch]:
        waiting, done, damaged = bytearray(), 0, False
        for samples, is_lost in self.samples():
            waiting += samples
            damaged |= is_lost
            while len(waiting) >= 2 * LONGEST:
                moments = np.frombuffer(waiting[2 * SHORTEST : 2 * LONGEST], np.int16).reshape(-1, QUIET)
                length = SHORTEST + int(np.abs(moments.astype(int)).sum(axis=1).argmin()) * QUIET + QUIET // 2
                yield Stretch(done / RATE, (done + length) / RATE, bytes(waiting[: 2 * length]), damaged)
                del waiting[: 2 * length]
                done, damaged = done + length, False
        yield Stretch(done / RATE, (done + len(waiting) // 2) / RATE, bytes(waiting), damaged)

    def frame_at(self, second: float) -> Image.Image | None:
        shown = None
        with self.open() as file:
            origin = file.start_time or 0
            file.seek(origin + int(second * self.av.time_base))
            for frame in file.decode(video=0):
                if shown and (frame.time is None or frame.time > second + origin / self.av.time_base):
                    break
                shown = frame
        return shown.to_image().rotate(shown.rotation, expand=True) if shown else None

    def frames(self) -> Image.Image | None:
        """A sheet of the key frames nearest to evenly spread times, each with its time."""
        count = FRAMES_ACROSS**2
        found: dict[float, Image.Image] = {}
        with self.open() as file:
            for number in range(count):
                file.seek(int((self.seconds or 0) * (number + 0.5) / count * self.av.time_base))
                if frame := next(file.decode(video=0), None):
                    picture = frame.to_image().rotate(frame.rotation, expand=True)
                    picture.thumbnail((FRAME_SIDE, FRAME_SIDE))
                    ImageDraw.Draw(picture).text(
                        (6, 4), clock(frame.time or 0), "white", font_size=22, stroke_width=2, stroke_fill="black"
                    )
                    found[frame.time] = picture
        if not found:
            return None
        width, height = next(iter(found.values())).size
        sheet = Image.new("RGB", (width * min(len(found), FRAMES_ACROSS), height * -(-len(found) // FRAMES_ACROSS)))
        for number, picture in enumerate(found.values()):
            sheet.paste(picture, (number % FRAMES_ACROSS * width, number // FRAMES_ACROSS * height))
        return sheet
