about: Whisper, for transcribing recordings
pypi:
  - faster-whisper==1.2.1
  - ctranslate2==4.9.5
  - onnxruntime==1.32.0
  - safetensors==0.8.0
# It is in the set `audio`, which a provider's transcripts need too.
without: [av]
settings: { PERDURE_SPEECH_MODEL: openai/whisper-small }
finish: python3 "$RUNTIME/engines/fetch_whisper.py" "$PERDURE_SPEECH_MODEL" model
