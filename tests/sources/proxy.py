"""A loopback proxy that speaks HTTP and SOCKS5, and sends every name to one loopback server."""

import base64
import select
import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Proxy(ThreadingTCPServer):
    """`names` holds the hosts that were asked for. `login` is the `user:password` it demands."""

    daemon_threads = True

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream_port = upstream_port
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.names = []
        self.login = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with suppress(OSError):
            if first := self.rfile.read(1):
                opening = self._socks() if first == b"\5" else self._http(first)
                if opening is not None:
                    self._relay(opening)

    def _counted(self):
        return self.rfile.read(self.rfile.read(1)[0]).decode()

    def _socks(self):
        methods = self._counted()
        if self.server.login:
            if "\2" not in methods:
                self.wfile.write(b"\5\xff")
                return None
            self.wfile.write(b"\5\2")
            self.rfile.read(1)
            if f"{self._counted()}:{self._counted()}" != self.server.login:
                self.wfile.write(b"\1\1")
                return None
        self.wfile.write(b"\1\0" if self.server.login else b"\5\0")
        by_name = self.rfile.read(4)[3] == 3
        self.server.names.append(self._counted() if by_name else self.rfile.read(4))
        self.rfile.read(2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        return b""

    def _http(self, head):
        head += b"".join(iter(self.rfile.readline, b"\r\n")) + b"\r\n"
        if self.server.login and base64.b64encode(self.server.login.encode()) not in head:
            self.wfile.write(b"HTTP/1.1 407 Login\r\nContent-Length: 0\r\n\r\n")
            return None
        method, target = head.decode().split()[:2]
        self.server.names.append(urlsplit(target if "://" in target else f"//{target}").hostname)
        if method != "CONNECT":
            return head
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return b""

    def _relay(self, opening):
        with socket.create_connection(("127.0.0.1", self.server.upstream_port)) as upstream:
            upstream.sendall(opening)
            other = {upstream: self.connection, self.connection: upstream}
            while ready := select.select(list(other), [], [], 10)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                other[ready[0]].sendall(data)
