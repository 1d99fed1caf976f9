"""Reads a script aloud, into an MP3 or WAV file."""

import argparse
import hashlib
import json
import os
import re
import tempfile
import wave
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np
from common import Problem, output_path, run
from markdown_it import MarkdownIt
from voices import USUAL_MODEL, Provider, Sound, speak_locally

#: /audio/speech takes 4,096 characters, and a chat model strays less on few.
PASSAGE_LENGTH = 1200
LONGEST_SCRIPT = 60_000
PAUSE_SECONDS = 0.6
SENTENCE = re.compile(
    rf".{{1,{PASSAGE_LENGTH}}}(?:$|[。！？]|[.!?] )|.{{1,{PASSAGE_LENGTH}}}[ ，]|.{{1,{PASSAGE_LENGTH}}}"
)
PAID_FOR = Path(tempfile.gettempdir(), ".cache", "spoken")


def passages_of(path: Path) -> Iterator[str]:
    """Each paragraph, heading and item without its Markdown. A long one is cut between sentences."""
    try:
        script = path.read_text("utf-8-sig")
    except UnicodeError:
        raise Problem(f"{path} is not UTF-8 text. Write the words to be spoken into a text file.") from None
    if len(script) > LONGEST_SCRIPT:
        raise Problem(f"{path} has over {LONGEST_SCRIPT:,} characters, an hour of speech. Make it in parts.")
    for block in MarkdownIt("commonmark", {"html": False}).enable("table").parse(script):
        spans = block.children or []
        if block.type in ("table_open", "fence", "code_block") or any(span.type == "image" for span in spans):
            line = (block.map or [0])[0] + 1
            raise Problem(f"{path}, line {line}: a table, code or a picture cannot be spoken. Say what it shows.")
        text = "".join(" " if span.type.endswith("break") else span.content for span in spans)
        yield from (passage.strip() for passage in SENTENCE.findall(text) if re.search(r"\w", passage))


def speak_once(provider: Provider, passage: str) -> Sound:
    """After a failure or an edit, only the passages that are new are paid for."""
    kept = (
        PAID_FOR
        / hashlib.sha256(repr((provider.address, provider.model, provider.voice, passage)).encode()).hexdigest()
    )
    if not kept.exists():
        sound = provider.speak(passage)
        PAID_FOR.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps([sound.samples.hex(), sound.rate, sound.departure]))
    samples, rate, departure = json.loads(kept.read_bytes())
    return Sound(bytes.fromhex(samples), rate, departure)


def write(path: Path, samples: bytes, rate: int) -> None:
    if path.suffix.lower() == ".wav":
        with wave.open(str(path), "wb") as wav:
            wav.setparams((1, 2, rate, 0, "NONE", ""))
            wav.writeframes(samples)
        return
    av = import_module("av")
    frame = av.AudioFrame.from_ndarray(np.frombuffer(samples, np.int16)[None], format="s16", layout="mono")
    frame.sample_rate = rate
    with av.open(str(path.absolute()), "w", format="mp3") as mp3:
        stream = mp3.add_stream("mp3", rate=rate, layout="mono", bit_rate=64_000)
        mp3.mux(stream.encode(frame) + stream.encode(None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path, help="a text or Markdown file with the words to say")
    parser.add_argument("output", help="an .mp3 or a .wav")
    parser.add_argument("--voice", default=os.environ.get("MEDIA_VOICE", "marin"), help="one of the provider's")
    parser.add_argument("--model", default=os.environ.get("MEDIA_SPEECH_MODEL"))
    parser.add_argument("--local", action="store_true", help="use the sandbox's English voice, even if there is a key")
    args = parser.parse_args()

    path = output_path(args.output, ".mp3", ".wav")
    passages = list(passages_of(args.script))
    if not passages:
        raise Problem(f"{args.script} holds no words to say.")
    key = os.environ.get("MEDIA_API_KEY", "")
    if args.local or not (key or args.model):
        if foreign := re.search(r"[^\W\u0000-\u024f]+", " ".join(passages)):
            needs = "Ask the person to add the secret MEDIA_API_KEY under Settings > Secrets, or reword it"
            raise Problem(f'The local voice speaks only English, and cannot say "{foreign[0][:40]}". {needs}.')
        speaker, sounds = "the local English voice", [speak_locally(passage) for passage in passages]
    else:
        address = os.environ.get("MEDIA_BASE_URL", "https://api.openai.com/v1").rstrip("/")
        provider = Provider(address, key, args.model or USUAL_MODEL, args.voice)
        speaker, sounds = provider.model, [speak_once(provider, passage) for passage in passages]

    rate = sounds[0].rate
    samples = bytes(2 * int(rate * PAUSE_SECONDS)).join(sound.samples for sound in sounds)
    write(path, samples, rate)
    minutes, seconds = divmod(len(samples) // 2 // rate, 60)
    print(f"Wrote {path}, {minutes}:{seconds:02} long, spoken by {speaker}")
    for sound in sounds:
        if sound.departure:
            print(f"Not word for word. Check that this means the same: {sound.departure}")


run(main)
