"""Plays a provider's endpoints for transcripts and speech, on the sandbox's own loopback."""

import io
import json
import wave
from base64 import b64encode
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


def second_of_sound():
    output = io.BytesIO()
    with wave.open(output, "wb") as file:
        file.setparams((1, 2, 24_000, 0, "NONE", ""))
        file.writeframes(b"\1\0" * 24_000)
    return output.getvalue()


def transcript(content_type, body):
    form = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body).get_payload()
    fields = {part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in form}
    with wave.open(io.BytesIO(fields["file"])) as file:
        return {"text": f"{fields['model'].decode()} heard {file.getnframes() // file.getframerate()} seconds."}


def spoken_reply(request):
    said = request["messages"][-1]["content"].replace("forty", "fourteen").replace("How are you?", "Fine, thanks.")
    return {"choices": [{"message": {"audio": {"data": b64encode(second_of_sound()).decode(), "transcript": said}}}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        print(self.path)
        self.send_response_only(200 if self.headers["Authorization"] == "Bearer key" else 401)
        self.end_headers()
        if self.path == "/audio/speech":
            self.wfile.write(second_of_sound())
        elif self.path == "/chat/completions":
            self.wfile.write(json.dumps(spoken_reply(json.loads(body))).encode())
        else:
            self.wfile.write(json.dumps(transcript(self.headers["Content-Type"], body)).encode())


server = HTTPServer(("127.0.0.1", 8000), Handler)
Path("ready").touch()
server.serve_forever()
