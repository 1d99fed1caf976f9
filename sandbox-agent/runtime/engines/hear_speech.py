"""Transcribes up to half a minute of sound, given as 16-bit samples at 16 kHz, with Whisper."""

import re
from typing import Any

import numpy as np
from faster_whisper import WhisperModel  # type: ignore[import-not-found]
from faster_whisper.vad import get_speech_timestamps  # type: ignore[import-not-found]
from numpy.typing import NDArray
from serving import THREADS, serve

SURE = 0.4
SURE_OF_FIGURE = 0.7
SURE_OF_LANGUAGE = 0.7
# Whisper otherwise picks a script by chance, and leaves out punctuation.
PROMPTS = {"zh": "以下是普通话的句子。"}
MODEL = WhisperModel("/perdure/programs/speech/model", device="cpu", compute_type="int8", cpu_threads=THREADS)
languages: list[str] = []


def text_of(segment: Any) -> str:
    text = ""
    for word in segment.words:
        needed = SURE_OF_FIGURE if re.search(r"\d", word.word) else SURE
        text += word.word if word.probability >= needed else re.sub(r"(\w)(\W*)$", r"\1[?]\2", word.word)
    # A figure can come in pieces, and is in doubt as a whole.
    return re.sub(r"\[\?\]((?:[.,]?\d+(?:\[\?\])?)+)", lambda rest: rest[1].replace("[?]", "") + "[?]", text).strip()


def language_of(sound: NDArray[Any]) -> str:
    """A few words say little of their language, so in doubt it is that of the stretch before."""
    if not MODEL.model.is_multilingual:
        return "en"
    language, probability, _ = MODEL.detect_language(sound, vad_filter=True)
    if probability >= SURE_OF_LANGUAGE:
        languages.append(language)
    return languages[-1] if languages else str(language)


def transcribe(path: str) -> list[tuple[float, str]]:
    sound = np.fromfile(path, np.int16).astype(np.float32) / 32768
    # In silence and music, Whisper makes words up.
    if not get_speech_timestamps(sound):
        return []
    language = language_of(sound)
    segments, _ = MODEL.transcribe(
        sound, language=language, initial_prompt=PROMPTS.get(language), vad_filter=True, word_timestamps=True
    )
    return [(float(segment.start), text_of(segment)) for segment in segments]


serve(transcribe)
