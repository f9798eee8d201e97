"""Serves a given status on a Unix socket: a mesh in trouble, for the commands, without a lab."""

import json
import socketserver
import threading
from contextlib import contextmanager

PORT = {"device": "mlx5_0", "port": 1}


def finding(code, severity, scope, **more):
    return PORT | {"code": code, "severity": severity, "scope": scope, "summary": "What happened.",
                   "evidence": ["a reading"], "advice": "The next step.",
                   "since": "2026-01-31T11:58:30.000Z"} | more


def path(peer, state, **more):
    return PORT | {"peer": peer, "peer_device": "mlx5_0", "peer_port": 1, "state": state} | more


def status_document(tree, **fields):
    """Of a meshed node with one fabric port."""
    return {"schema": 1, "verdict": "ok", "node": "gpu1", "time": "2026-01-31T12:00:00.000Z",
            "mesh": {"enabled": True},
            "sysfs": str(tree.sysfs.resolve()), "ports": [PORT | {"state": "ACTIVE", "role": "fabric"}],
            "paths": [], "findings": []} | fields


@contextmanager
def stand_in_daemon(socket_path, document):
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(document).encode())

    with socketserver.UnixStreamServer(str(socket_path), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield
        finally:
            server.shutdown()
            thread.join()
            socket_path.unlink()
