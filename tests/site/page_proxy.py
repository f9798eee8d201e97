"""A reverse proxy that serves each daemon under /NAME/, and can spoil or change its answers."""

import http.server
import json
import urllib.error
import urllib.request
from collections import Counter
from contextlib import suppress

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        _, name, path = (self.path + "/").split("/", 2)
        if name not in self.server.daemons:
            return self.send_error(404)
        path = "/" + path[:-1]
        document = path.partition("?")[0].removeprefix("/api/v1/")
        self.server.asked[document] += 1
        try:
            answer = _DIRECT.open(self.server.daemons[name].url + path)
        except urllib.error.HTTPError as refusal:
            answer = refusal
        except OSError:
            return self.send_error(502)
        with answer:
            code, headers, body = answer.status, dict(answer.headers), answer.read()
        change = self.server.changes.get(document)
        if isinstance(change, tuple):
            code, headers, body = change[0], {}, change[1].encode()
        elif change and code == 200:
            body = json.dumps(change(json.loads(body))).encode()
        self.send_response_only(code)
        for header, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(header, value)
        with suppress(ConnectionError):  # the browser has left the page
            self.end_headers()
            self.wfile.write(body)


class Proxy(http.server.ThreadingHTTPServer):
    """`changes` has, by a document's name, a function of it, or the (code, text) to send in its place."""

    request_queue_size = 32

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.daemons, self.changes, self.asked = {}, {}, Counter()
        self.node_url = f"http://127.0.0.1:{self.server_port}/{{node}}/"

    def url_of(self, daemon):
        self.daemons[daemon.name] = daemon
        return self.node_url.format(node=daemon.name)
