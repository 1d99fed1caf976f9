about: Piper, with an English voice
pypi: [piper-tts==1.8.0, onnxruntime==1.32.0]
modules: [piper]
files:
  - from: hub:rhasspy/piper-voices/en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx
    to: english.onnx
    sha256: 6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22
  - from: hub:rhasspy/piper-voices/en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx.json
    to: english.onnx.json
    sha256: 141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860
