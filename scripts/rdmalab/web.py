"""HTTP into the lab, for programs and for a person's browser."""

import socket
import socketserver
import threading
import urllib.request
from contextlib import contextmanager, suppress
from typing import Iterator

from rdmalab.namespace import Namespace

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(namespace: Namespace, url: str, timeout: float = 10) -> str:
    """Raises OSError unless the answer is a success."""
    with namespace.entered(), _direct.open(url, timeout=timeout) as response:
        body: bytes = response.read()
        return body.decode()


@contextmanager
def serving(server: socketserver.TCPServer) -> Iterator[None]:
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


class _RelayServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True


@contextmanager
def published(namespace: Namespace, target: tuple[str, int], preferred_port: int) -> Iterator[str]:
    """Relays a port of the host's loopback to `target` in the lab, and yields its URL."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with suppress(OSError):
                with namespace.entered():
                    inner = socket.create_connection(target)
                with inner:
                    threading.Thread(target=_pump, args=(self.request, inner), daemon=True).start()
                    _pump(inner, self.request)

    try:
        server = _RelayServer(("127.0.0.1", preferred_port), Relay)
    except OSError:
        server = _RelayServer(("127.0.0.1", 0), Relay)
    with serving(server):
        yield f"http://127.0.0.1:{server.server_address[1]}"
