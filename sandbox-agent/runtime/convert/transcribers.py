"""Who turns sound into words: the team's provider if it has named a model there, or else Whisper on this host."""

import io
import json
import time
import uuid
import wave
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import engines
from reading import Unreadable
from sound import RATE

#: What was said, each with the second at which it starts.
type Lines = list[tuple[float, str]]


@dataclass(frozen=True)
class Transcriber:
    note: str
    work: Callable[[bytes], Lines]

    def hear(self, samples: bytes) -> Lines:
        # Providers refuse a shorter one.
        is_audible = len(samples) >= 2 * RATE // 5 and any(samples)
        return engines.remembered(self.note, samples, self.work) if is_audible else []


def choose(settings: Mapping[str, str]) -> Transcriber:
    model = settings.get("MEDIA_TRANSCRIPTION_MODEL")
    if not model:
        return Transcriber(
            "Transcribed by Whisper, which can mishear names and figures. Words before [?] are in doubt.", ask_whisper
        )
    address = f"{settings.get('MEDIA_BASE_URL', 'https://api.openai.com/v1').rstrip('/')}/audio/transcriptions"
    note = f"Transcribed by {model}, which can mishear names and figures."
    return Transcriber(note, lambda samples: ask_provider(address, settings.get("MEDIA_API_KEY"), model, samples))


def ask_whisper(samples: bytes) -> Lines:
    lines: Lines = engines.ask(engines.start("hear_speech", "speech", "audio"), samples)
    return lines


def ask_provider(address: str, key: str | None, model: str, samples: bytes) -> Lines:
    """Plain JSON, without times, is all that every model gives. So a stretch is one line."""
    boundary = uuid.uuid4().hex
    field = f"--{boundary}\r\nContent-Disposition: form-data; name="
    head = f'{field}"model"\r\n\r\n{model}\r\n{field}"file"; filename="sound.wav"\r\nContent-Type: audio/wav\r\n\r\n'
    body = head.encode() + as_wav(samples) + f"\r\n--{boundary}--\r\n".encode()
    request = Request(address, body, {"Content-Type": f"multipart/form-data; boundary={boundary}"})
    if key:
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        text = json.loads(send(request))["text"].strip()
    except HTTPError as error:
        cause = f"answered {error.code} ({error.read(300).decode(errors='replace').strip()})"
    except OSError as error:
        cause = f"cannot be reached ({getattr(error, 'reason', error)})"
    except (ValueError, KeyError, TypeError, AttributeError):
        cause = "gave no transcript"
    else:
        return [(0, text)] if text else []
    advice = "Check MEDIA_BASE_URL, MEDIA_API_KEY and MEDIA_TRANSCRIPTION_MODEL"
    raise Unreadable(f"{urlsplit(address).netloc} {cause}. {advice}")


def send(request: Request, pauses: tuple[int, ...] = (2, 10)) -> bytes:
    try:
        with urlopen(request, timeout=60) as response:
            return bytes(response.read(1_000_000))
    except HTTPError as error:
        if not pauses or error.code not in (429, 502, 503):
            raise
    time.sleep(pauses[0])
    return send(request, pauses[1:])


def as_wav(samples: bytes) -> bytes:
    output = io.BytesIO()
    with wave.open(output, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples)
    return output.getvalue()
