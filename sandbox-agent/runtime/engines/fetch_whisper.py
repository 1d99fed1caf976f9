"""Usage: fetch_whisper.py MODEL FOLDER

Writes a Whisper model in CTranslate2's format, whose own converter would need PyTorch. MODEL is a repository on the
Hugging Face hub, or a folder with the same files. So the weights come from their makers.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
from ctranslate2.specs import WhisperSpec  # type: ignore[import-not-found]
from numpy.typing import NDArray
from safetensors.numpy import load_file  # type: ignore[import-not-found]

KEPT = ("tokenizer.json", "preprocessor_config.json")
FILES = ("config.json", "generation_config.json", *KEPT, "model.safetensors")
PROGRESS_BYTES = 50_000_000

type Weights = dict[str, NDArray[Any]]


def download(model: str, name: str, folder: Path) -> None:
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    request = Request(f"{hub}/{model}/resolve/main/{name}")
    if token := os.environ.get("HF_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    with urlopen(request, timeout=120) as response, (folder / name).open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        while chunk := response.read(PROGRESS_BYTES):
            file.write(chunk)
            if size > PROGRESS_BYTES:
                print(f"Downloading {model}: {file.tell() // 10**6} of {size // 10**6} MB", flush=True)
        if file.tell() < size:
            raise OSError(f"the download of {name} broke off")


def set_linear(spec: Any, weights: Weights, *names: str) -> None:
    """Several are stacked into one. That of the keys has no bias."""
    matrices = [weights[f"{name}.weight"] for name in names]
    spec.weight = np.concatenate(matrices)
    zeros = np.zeros(len(matrices[0]), spec.weight.dtype)
    spec.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])


def set_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def set_attention(spec: Any, weights: Weights, name: str, *stacks: str) -> None:
    set_norm(spec.layer_norm, weights, f"{name}_layer_norm")
    for linear, stack in zip(spec.linear, [*stacks, "out"], strict=True):
        set_linear(linear, weights, *(f"{name}.{part}_proj" for part in stack.split()))


def set_layers(spec: Any, weights: Weights, side: str) -> None:
    spec.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    set_norm(spec.layer_norm, weights, f"{side}.layer_norm")
    for number, layer in enumerate(spec.layer):
        name = f"{side}.layers.{number}"
        set_attention(layer.self_attention, weights, f"{name}.self_attn", "q k v")
        if side == "model.decoder":
            set_attention(layer.attention, weights, f"{name}.encoder_attn", "q", "k v")
        set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
        set_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        set_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def convert(source: Path, target: Path) -> None:
    config, generation, tokenizer = (json.loads((source / name).read_bytes()) for name in FILES[:3])
    weights = load_file(source / "model.safetensors")
    spec = WhisperSpec(
        *(config[f"{side}coder_{size}"] for side in ("en", "de") for size in ("layers", "attention_heads"))
    )
    set_linear(spec.encoder.conv1, weights, "model.encoder.conv1")
    set_linear(spec.encoder.conv2, weights, "model.encoder.conv2")
    set_layers(spec.encoder, weights, "model.encoder")
    set_layers(spec.decoder, weights, "model.decoder")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]

    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    times = [f"<|{step / 50:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + times)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(parents=True, exist_ok=True)
    spec.save(str(target))
    for name in KEPT:
        shutil.copy(source / name, target)


def main(model: str, target: str) -> None:
    is_local = os.path.isabs(model)
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        try:
            for name in () if is_local else FILES:
                download(model, name, Path(scratch))
            print(f"Preparing {model}", flush=True)
            convert(Path(model if is_local else scratch), Path(target))
        except OSError as error:
            sys.exit(f"The speech model {model} cannot be had: {error}. Check PERDURE_SPEECH_MODEL and HF_ENDPOINT.")
        except (KeyError, ValueError, TypeError) as error:
            sys.exit(f"{model} is not a Whisper model ({error!r}). Check PERDURE_SPEECH_MODEL.")


if __name__ == "__main__":
    main(*sys.argv[1:])
