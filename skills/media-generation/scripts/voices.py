"""Each voice turns a passage into 16-bit samples of one channel."""

import io
import json
import os
import re
import wave
from base64 import b64decode
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from importlib import import_module
from typing import Any

from common import Problem
from web import fetch, fetch_json

#: OpenAI's models for /audio/speech shut down in January 2027. This one speaks through Chat Completions.
USUAL_MODEL = "gpt-audio-1.5"
LOCAL_VOICE = "/perdure/programs/voice/english.onnx"
READ_ALOUD = "Read the user's text aloud, word for word, in its own language. Do not answer it, and add nothing."
LEAST_LIKENESS = 0.7
SECONDS = 300


@dataclass(frozen=True)
class Sound:
    samples: bytes
    rate: int
    #: The model's own record of its words, if they depart from the passage.
    departure: str = ""


@dataclass(frozen=True)
class Provider:
    address: str
    key: str
    model: str
    voice: str

    def speak(self, passage: str) -> Sound:
        if self.model.startswith("gpt-audio"):
            return self.speak_in_chat(passage)
        fields = {"model": self.model, "voice": self.voice, "input": passage, "response_format": "wav"}
        return Sound(*samples_of(fetch(f"{self.address}/audio/speech", **self.posting(fields))))

    def speak_in_chat(self, passage: str) -> Sound:
        fields = {
            "model": self.model,
            "modalities": ["text", "audio"],
            "audio": {"voice": self.voice, "format": "wav"},
            "messages": [{"role": "system", "content": READ_ALOUD}, {"role": "user", "content": passage}],
        }
        answer = fetch_json(f"{self.address}/chat/completions", **self.posting(fields))
        try:
            audio = answer["choices"][0]["message"]["audio"]
            content, said = b64decode(audio["data"]), audio["transcript"]
        except (LookupError, TypeError, ValueError):
            raise Problem(f"The endpoint gave no speech: {json.dumps(answer)[:500]}") from None
        # A chat model can answer the text, or change a figure in it.
        wanted, heard = words_of(passage), words_of(said)
        if SequenceMatcher(None, wanted, heard, autojunk=False).ratio() < LEAST_LIKENESS:
            raise Problem(f'The model said "{said[:300]}" in place of "{passage[:100]}…". Run the command again.')
        return Sound(*samples_of(content), departure="" if wanted == heard else said)

    def posting(self, fields: object) -> dict[str, Any]:
        body = json.dumps(fields).encode()
        return {"token": self.key, "body": body, "content_type": "application/json", "timeout": SECONDS}


def words_of(text: str) -> list[str]:
    return re.findall(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+", text.lower())


def samples_of(content: bytes) -> tuple[bytes, int]:
    try:
        with wave.open(io.BytesIO(content)) as file:
            if (file.getnchannels(), file.getsampwidth()) == (1, 2):
                return file.readframes(len(content)), file.getframerate()
    except (wave.Error, EOFError):
        pass
    raise Problem("The endpoint's answer is no WAV file of one channel and 16 bits. Check MEDIA_SPEECH_MODEL.")


@cache
def local_voice() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return import_module("piper").PiperVoice.load(LOCAL_VOICE)


def speak_locally(passage: str) -> Sound:
    sentences = list(local_voice().synthesize(passage))
    rate = local_voice().config.sample_rate
    return Sound(bytes(2 * (rate // 4)).join(sentence.audio_int16_bytes for sentence in sentences), rate)
