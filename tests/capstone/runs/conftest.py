import gzip
import hashlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tutor.capstone.runs import mnist
from tutor.records import Reply
from tutor.turns import Conversation


@pytest.fixture(autouse=True)
def mirror(monkeypatch):
    """An MNIST mirror on this computer, empty unless a test fills `files`. No test here can reach a real one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            data = server.files.get(self.path.strip("/"))
            self.send_response(200 if data else 404)
            self.end_headers()
            self.wfile.write(data or b"")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = {}, []
        monkeypatch.setenv("TUTOR_MNIST_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, args=(0.002,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def small_mnist(monkeypatch):
    """Four packed files in MNIST's format, of 5,100 and 50 blank images, which the checksums are made to accept."""
    files = {}
    for part, count in (("train", 5100), ("t10k", 50)):
        files[f"{part}-images-idx3-ubyte"] = bytes(16 + 784 * count)
        files[f"{part}-labels-idx1-ubyte"] = bytes(8) + bytes(range(10)) * (count // 10)
    monkeypatch.setattr(mnist, "CHECKSUMS", {name: hashlib.sha256(data).hexdigest() for name, data in files.items()})
    return {f"{name}.gz": gzip.compress(data) for name, data in files.items()}


@pytest.fixture
def say(tutor):
    """Sends a message in one chat, and returns the reply."""

    def send(message):
        *send.events, reply = tutor.reply(message, send.conversation)
        assert isinstance(reply, Reply)
        return reply

    send.conversation = Conversation(interactive=True)
    return send
