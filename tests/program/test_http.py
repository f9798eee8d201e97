"""The HTTP server, with well-behaved clients and with others."""

import gzip
import http.client
import json
import os
import resource
import socket
from contextlib import ExitStack, closing, suppress

import pytest

from daemon_process import free_port
from sysfs_tree import Tree


@pytest.fixture
def daemon(new_daemon, tmp_path):
    tree = Tree(tmp_path)
    tree.add("mlx5_0")
    return new_daemon(sysfs=tree.sysfs, procfs=tree.procfs).start()


@pytest.fixture
def client(daemon):
    with closing(http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=10)) as connection:
        yield connection


def ask(client, path, method="GET", **options):
    client.request(method, path, **options)
    answer = client.getresponse()
    return answer, answer.read()


def connect(daemon):
    return socket.create_connection(("127.0.0.1", daemon.port), timeout=10)


def exchange(daemon, request):
    """Everything that the daemon sends before it closes."""
    with connect(daemon) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def descriptors(daemon):
    return len(os.listdir(f"/proc/{daemon.process.pid}/fd"))


def test_one_connection_serves_every_route(client):
    client.connect()
    first = client.sock
    for path, status, content_type in [
        ("/metrics", 200, "text/plain; version=0.0.4"), ("/api/v1/status?x=1", 200, "application/json"),
        ("/api/v1/throughput", 200, "application/json"), ("/-/healthy", 200, "text/plain"),
        ("/-/ready", 200, "text/plain"), ("/", 200, "text/html"), ("/../etc/passwd", 404, "text/plain"),
        ("/api/v1/snapshot", 404, "text/plain"),
    ]:
        for method in ("HEAD", "GET"):
            answer, body = ask(client, path, method)
            assert answer.status == status and answer.headers["Content-Type"].startswith(content_type), path
            assert bool(body) == (method == "GET")
    assert client.sock is first


def test_gzip_holds_the_same_as_plain_text(client):
    def both(path):
        answer, packed = ask(client, path, headers={"Accept-Encoding": "gzip"})
        plain = ask(client, path)[1]
        assert answer.headers["Content-Encoding"] == "gzip" and len(packed) < len(plain) / 1.5
        return gzip.decompress(packed), plain

    unpacked, plain = ([line.rpartition(b" ")[0] for line in each.splitlines()] for each in both("/metrics"))
    assert unpacked == plain and b"rdmawatch_sample_age_seconds" in unpacked
    assert json.loads(both("/api/v1/status")[0])["node"] == "node1"
    assert len(set(both("/"))) == 1


def test_pipelined_requests_are_answered_in_order(daemon):
    pair = b"GET /-/healthy HTTP/1.1\r\nHost: a\r\n\r\nGET /none HTTP/1.1\r\nHost: a\r\n\r\n"
    answers = exchange(daemon, pair * 50 + b"GET /-/ready HTTP/1.0\r\n\r\n")
    assert [each[:3] for each in answers.split(b"HTTP/1.1 ")[1:]] == [b"200", b"404"] * 50 + [b"200"]


def test_bad_and_oversized_requests_are_refused_with_a_reason(daemon):
    hidden = b"GET /-/healthy HTTP/1.1\r\n\r\n"
    for request, status in [
        (b"GET /" + b"a" * 1_000_000, 431),
        (b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 100_000, 431),
        (b"GET / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n" + hidden, 413),
        (b"GET / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + hidden, 413),
        (b"POST /-/ready HTTP/1.1\r\nContent-Length: 2000000\r\n\r\n" + b"a" * 2_000_000, 405),
        (b"DELETE /metrics HTTP/1.0\r\n\r\n", 405),
        (b"GET / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400),
        (b"GET / HTTP/1.1\n\n", 400),
        (b"GET /\r\n\r\n", 400),
        (b"\x16\x03\x01\x02\x00", 400),
    ]:
        answer = exchange(daemon, request)
        assert answer.startswith(b"HTTP/1.1 %d " % status), request[:60]
        assert answer.count(b"HTTP/1.1 ") == 1 and answer.endswith(b".\n")
    assert daemon.get("/-/healthy")


def test_it_listens_on_ipv6_and_on_several_addresses(new_daemon):
    both, only_six = free_port(), free_port()
    new_daemon(flags=[f"--web.listen-address=:{both}", f"--web.listen-address=[::1]:{only_six}"]).start()
    for host, port in [("127.0.0.1", both), ("::1", both), ("::1", only_six)]:
        with closing(http.client.HTTPConnection(host, port, timeout=10)) as client:
            assert ask(client, "/metrics")[0].status == 200
    with socket.socket() as still_free:
        still_free.bind(("127.0.0.1", only_six))


@pytest.mark.parametrize("sent", [b"", b"GET /metrics HTTP/1.1\r\nA: " + b"a" * 15000,
                                  b"GET /metrics HTTP/1.1\r\n\r\n" * 20], ids=["idle", "slow", "deaf"])
def test_a_thousand_useless_clients_keep_no_one_out(daemon, sent):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    before = descriptors(daemon)
    with ExitStack() as crowd:
        for number in range(1000):
            with suppress(ConnectionError):
                crowd.enter_context(connect(daemon)).sendall(sent)
            if number % 100 == 99:
                assert "rdmawatch_port_state" in daemon.get("/metrics")
        assert descriptors(daemon) < before + 300
        assert daemon.command("status").returncode == 0
        assert daemon.findings() == []
    daemon.wait_until(lambda: descriptors(daemon) <= before + 5, "the connections to be closed")


def test_scrapes_are_answered_with_no_descriptor_left(daemon):
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (descriptors(daemon) + 3, limits[1]))
    with ExitStack() as crowd:
        for _ in range(50):
            crowd.enter_context(connect(daemon))
        for _ in range(40):  # longer than the slowest of the polls
            taken = daemon.status()["time"]
            daemon.wait_until(lambda: daemon.status()["time"] != taken, "the next poll")
            assert "rdmawatch_port_state{" in daemon.get("/metrics") and daemon.findings() == []
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, limits)
