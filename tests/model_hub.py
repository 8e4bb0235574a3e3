"""A stand-in for the Hugging Face Hub on loopback, whose download of the weights can be held half-way."""

import hashlib
import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

COMMIT = "c" * 40
FILES = dict.fromkeys(["config.json", "tokenizer.json", "tokenizer_config.json"], b"{}") | {
    "modules.json": b"[]",
    "model.safetensors": bytes(24_000_000),
}
TAGS = {name: hashlib.sha1(data).hexdigest() for name, data in FILES.items()}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        if "/resolve/" in self.path:
            body = FILES[name]
        elif "/tree/" in self.path:
            listing = [{"type": "file", "path": path, "size": len(FILES[path]), "oid": TAGS[path]} for path in FILES]
            body = json.dumps(listing).encode()
        else:
            body = json.dumps({"id": "a/b", "sha": COMMIT, "siblings": [{"rfilename": f} for f in FILES]}).encode()
        self.send_response(200)
        for header in {"Content-Length": len(body), "ETag": TAGS.get(name, ""), "X-Repo-Commit": COMMIT}.items():
            self.send_header(*header)
        self.end_headers()
        return name, body

    def do_GET(self):
        name, body = self.do_HEAD()
        with suppress(OSError):
            if name == self.server.held:
                self.server.holding.set()
                self.server.released.wait(0.6)  # progress is reported twice a second
                self.wfile.write(body[: len(body) // 2])
                self.server.released.wait()
                body = body[len(body) // 2 :]
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def model_hub(folder, held="model.safetensors"):
    """`variables` point a tutor at it, with empty caches in `folder`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.held, hub.holding, hub.released = held, Event(), Event()
        hub.variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(folder / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "TUTOR_CACHE": str(folder / "cache"),
        }
        Thread(target=hub.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.released.set()
            hub.shutdown()
