"""Makes an image or a video through an OpenAI-compatible endpoint."""

import argparse
import io
import json
import mimetypes
import os
import time
import uuid
from base64 import b64decode
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from common import Problem, output_path, run
from web import fetch, fetch_json

PATIENCE_SECONDS = 480


def as_form(fields, files):
    boundary = uuid.uuid4().hex
    parts = [(f'name="{name}"', str(value).encode()) for name, value in fields.items()]
    for name, path in files:
        heading = f'name="{name}"; filename="{quote(path.name)}"\r\nContent-Type: {mimetypes.guess_type(path)[0]}'
        parts.append((heading, path.read_bytes()))
    body = b"".join(f"--{boundary}\r\nContent-Disposition: form-data; {heading}\r\n\r\n".encode() + content + b"\r\n" for heading, content in parts)
    return {"body": body + f"--{boundary}--\r\n".encode(), "content_type": f"multipart/form-data; boundary={boundary}"}


def make_image(base, token, fields, references, path):
    if references:
        route, request = "edits", as_form(fields, [("image[]" if len(references) > 1 else "image", file) for file in references])
    else:
        route, request = "generations", {"body": json.dumps(fields).encode(), "content_type": "application/json"}
    answer = fetch_json(f"{base}/images/{route}", token=token, timeout=PATIENCE_SECONDS, **request)
    [result, *_] = answer.get("data") or [{}]
    if not result.get("b64_json") and not str(result.get("url")).startswith("http"):
        raise Problem(f"The endpoint gave no image: {json.dumps(answer)[:500]}")
    image = Image.open(io.BytesIO(b64decode(result["b64_json"]) if result.get("b64_json") else fetch(result["url"])))
    (image if path.suffix.lower() in (".png", ".webp") else image.convert("RGB")).save(path)


def make_video(base, token, fields, references, path):
    # A video is paid for when it starts, so running the same command again waits for the same job.
    receipt = path.with_name(f".{path.name}.job")
    earlier = json.loads(receipt.read_text()) if receipt.exists() else {}
    job_id = earlier.get("id") if earlier.get("fields") == fields else None
    if not job_id:
        job_id = fetch_json(f"{base}/videos", token=token, **as_form(fields, [("input_reference", file) for file in references]))["id"]
        receipt.write_text(json.dumps({"id": job_id, "fields": fields}))
    address, deadline, pause = f"{base}/videos/{quote(job_id, safe='')}", time.monotonic() + PATIENCE_SECONDS, 0.5
    while (job := fetch_json(address, token=token))["status"] != "completed":
        if job["status"] in ("failed", "cancelled", "expired"):
            receipt.unlink()
            raise Problem(f"The video was not made: {job.get('error') or job['status']}")
        if time.monotonic() > deadline:
            raise Problem("The video is still being made. Run the same command again to go on waiting.")
        time.sleep(pause)
        pause = min(pause * 2, 10)
    path.write_bytes(fetch(f"{address}/content", token=token))
    receipt.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    parser.add_argument("output", help="a .png, .jpg or .webp for an image, an .mp4 for a video")
    parser.add_argument("--size", help="such as 1024x1024")
    parser.add_argument("--seconds", help="of a video")
    parser.add_argument("--reference", action="append", default=[], type=Path, help="an image to start from")
    parser.add_argument("--model")
    parser.add_argument("--base-url", default=os.environ.get("MEDIA_BASE_URL", "https://api.openai.com/v1"))
    args = parser.parse_args()

    token = os.environ.get("MEDIA_API_KEY")
    if not token:
        raise Problem("The secret MEDIA_API_KEY is missing. Ask the person to add it under Settings > Secrets.")
    path = output_path(args.output, ".png", ".jpg", ".jpeg", ".webp", ".mp4")
    is_video = path.suffix.lower() == ".mp4"
    make, variable, usual = (make_video, "MEDIA_VIDEO_MODEL", None) if is_video else (make_image, "MEDIA_IMAGE_MODEL", "gpt-image-2.6-flare")
    fields = {"model": args.model or os.environ.get(variable, usual), "prompt": args.prompt, "size": args.size, "seconds": args.seconds}
    if not fields["model"]:
        raise Problem("No video model is set, and OpenAI no longer has one. Ask the person to set MEDIA_VIDEO_MODEL and MEDIA_BASE_URL for a provider that does.")
    make(args.base_url.rstrip("/"), token, {name: value for name, value in fields.items() if value}, args.reference, path)
    print(f"Wrote {path}")


run(main)
