"""A loopback HTTP server whose answers a test scripts."""

import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Seen:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes
    at: float


@dataclass
class Answer:
    """A body that is not text or bytes is sent piece by piece, without a length."""

    body: str | bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    stall: float = 0


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})


def html(body, status=200):
    return Answer(body, status, {"Content-Type": "text/html; charset=utf-8"})


class Server:
    """`routes` maps a path to an Answer, or to a list of them whose last is repeated."""

    def __init__(self, tls=None):
        self.routes = {}
        self.seen = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self._http.owner = self
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    @property
    def paths(self):
        return [request.path for request in self.seen]

    def answer(self, request):
        route = self.routes.get(request.path, Answer("not found", 404))
        if isinstance(route, list):
            return route.pop(0) if len(route) > 1 else route[0]
        return route


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        target = urlsplit(self.path)
        request = Seen(
            self.command,
            target.path,
            dict(parse_qsl(target.query)),
            {name.lower(): value for name, value in self.headers.items()},
            self.rfile.read(int(self.headers.get("Content-Length", 0))),
            time.time(),
        )
        self.server.owner.seen.append(request)
        with suppress(OSError):
            self._send(self.server.owner.answer(request))

    do_POST = do_GET

    def _send(self, answer):
        time.sleep(answer.stall)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        length = {"Content-Length": str(len(body))} if isinstance(body, bytes) else {}
        self.send_response(answer.status)
        for name, value in (length | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    def log_message(self, *_):
        pass
