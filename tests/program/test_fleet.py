"""`rdmawatch fleet` among daemons on loopback addresses. Trees have no verbs, so no node is ever healthy."""

import json
import os
import pty
import signal
import socket
import subprocess
import urllib.error

import pytest

from loopback_fleet import Fleet
from rdmalab import wait_for

ADDRESSES = [f"127.0.0.{number}" for number in range(1, 5)]
PEERS = ["gpu[1-4]"]


@pytest.fixture
def fleet(new_daemon, tmp_path):
    fleet = Fleet(new_daemon, tmp_path)
    fleet.hosts.write_text("".join(f"{address} gpu{number}\n" for number, address in enumerate(ADDRESSES, 1)))
    return fleet


def ask(daemon, *words):
    done = daemon.command("fleet", "--json", *words)
    return json.loads(done.stdout) | {"exit": done.returncode}


def answers(report):
    return {node["node"]: node["answer"] for node in report["nodes"]}


def start(fleet, count):
    daemons = [fleet.start(address, peers=PEERS) for address in ADDRESSES[:count]]
    wait_for(lambda: list(answers(ask(daemons[0])).values()).count("answered") == count, "every answer")
    return daemons


def test_causes_odd_ones_and_silent_nodes(fleet):
    first, *_ = start(fleet, 3)
    report = ask(first)
    assert (report["exit"], report["verdict"], report["causes"], report["healthy"]) == (3, "unknown", [], "")
    assert answers(report) == {"gpu1": "answered", "gpu2": "answered", "gpu3": "answered", "gpu4": "silent"}
    assert {node["state"] for node in report["nodes"]} == {"unknown"}
    nothing = first.command("fleet", "--healthy")
    assert (nothing.returncode, nothing.stdout) == (1, "")

    fleet.ports[1].set(rate="200 Gb/sec (2X NDR)")
    fleet.ports[2].down()
    report = wait_for(lambda: len((now := ask(first))["causes"]) == 2 and now, "both causes", timeout=60)
    assert report["exit"] == 2
    assert [(cause["code"], cause["culprits"], cause["ports"]) for cause in report["causes"]] == [
        ("port_down", ["gpu3"], ["mlx5_0/1"]), ("link_degraded", ["gpu2"], ["mlx5_0/1"])]
    assert [odd["trait"] for odd in report["odd_ones"]] == ["rate"]
    lines = first.command("fleet").stdout.splitlines()
    assert lines[0] == "CRITICAL: 2 causes; of 4 nodes, 0 healthy, 2 faulty, 2 unknown"
    assert lines[3].split()[:4] == ["critical", "gpu3", "mlx5_0/1", "port_down"]
    assert any(line.startswith("Next, on gpu3: ") for line in lines)
    assert ask(first, "gpu1,gpu2.example")["exit"] == 1


def test_hosts_are_slurm_lists_and_a_stranger_is_never_dialled(fleet):
    first, _ = start(fleet, 2)
    with socket.create_server(("127.0.0.9", fleet.port)) as stranger:
        report = ask(first, "GPU[1-2]", "node1,127.0.0.9")
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.accept()
    assert answers(report) == {"127.0.0.9": "silent", "gpu1": "answered", "gpu2": "answered"}
    assert "peer list" in report["nodes"][0]["reason"]
    for bad in ("gpu[1-", "n[1-999999]", " "):
        refused = first.command("fleet", bad)
        assert (refused.returncode, refused.stdout) == (3, "") and refused.stderr.count("\n") == 1


def test_a_node_with_no_mesh_tells_of_itself_and_with_no_daemon_nothing_is_known(node, tree):
    tree.add("mlx5_0")
    assert "needs the daemon" in node.command("fleet").stderr
    assert answers(ask(node.start())) == {"node1": "answered"}


def test_a_terminal_shows_progress_and_an_interrupt_ends_the_questions(fleet):
    first, second = start(fleet, 2)
    second.process.send_signal(signal.SIGSTOP)
    screen, terminal = pty.openpty()
    with subprocess.Popen([first.binary, *first.common_flags(), "fleet"], stdout=subprocess.PIPE,
                          stderr=terminal) as command:
        shown = b""
        while b"3 of 4 nodes" not in shown:
            shown += os.read(screen, 4096)
        command.send_signal(signal.SIGINT)
        assert (command.wait(30), command.stdout.read()) == (130, b"")
    assert answers(ask(first))["gpu2"] == "silent"


def test_watch_outlasts_a_restart(fleet, tmp_path):
    [first] = start(fleet, 1)
    output = tmp_path / "output"
    words = [first.binary, *first.common_flags(), "fleet", "gpu1", "--watch", "--interval=1"]
    with output.open("w") as file, subprocess.Popen(words, stdout=file) as command:
        try:
            wait_for(lambda: "of 1 node" in output.read_text(), "a first view")
            first.stop()
            wait_for(lambda: "needs the daemon" in output.read_text(), "the daemon's absence")
            first.start()
            wait_for(lambda: "of 1 node" in output.read_text().rpartition("the daemon")[2], "a new view")
        finally:
            command.terminate()


@pytest.mark.parametrize("request_line, complaint", [
    (b"{\n", "JSON"), (b'{"topic": 1}\n', "topic"), (b"x" * (3 << 20), "limit"),
    (b'{"topic": "other", "patience": 1, "nodes": {"node1": {}}}\n', "knows no question"),
    (b'{"topic": "status", "patience": 1, "nodes": {%s}}\n' % b",".join(b'"%d": 0' % n for n in range(6000)),
     "up to"),
], ids=range(5))
def test_the_relay_names_what_is_wrong_with_a_request(node, request_line, complaint):
    with socket.socket(socket.AF_UNIX) as relay:
        relay.settimeout(30)
        relay.connect(f"{node.start().socket}.fleet")
        relay.sendall(request_line)
        assert complaint in relay.makefile().readline()
    assert answers(ask(node)) == {"node1": "answered"}


def test_a_released_node_still_asks_the_others_and_a_peers_trouble_is_in_the_first_line_of_check(fleet):
    first, second, third = start(fleet, 3)
    assert second.command("release").returncode == 0
    report = ask(second)
    assert answers(report) == {"gpu1": "answered", "gpu2": "answered", "gpu3": "answered", "gpu4": "silent"}
    assert report["nodes"][1]["state"] == "maintenance"

    first.wait_until(lambda: first.peers().get("gpu3") == "answering", "the third node")
    third.stop(signal.SIGKILL)
    line = "RDMAWATCH OK: 1 fabric port is active. Peer gpu3 needs attention\n"
    first.wait_until(lambda: first.command("check").stdout.startswith(line), "the peer in the first line")


def page_view(daemon):
    try:
        return json.loads(daemon.get("/api/v1/fleet"))
    except urllib.error.HTTPError as refusal:
        return refusal.code


def test_the_pages_view_is_opt_in_and_viewers_share_one_round(fleet):
    first, *_ = start(fleet, 3)
    assert page_view(first) == 404 and first.status()["page"] == {
        "fleet": False, "node_url": f"http://{{node}}:{first.port}/"}
    fleet.ports[2].down()
    wait_for(lambda: ask(first)["causes"], "the cause", timeout=60)

    first.reload(fleet.settings(ADDRESSES[0], peers=PEERS)
                 | {"status_page": {"fleet": True, "fleet_interval": "1h"}})
    assert page_view(first) == 503
    view = wait_for(lambda: (now := page_view(first)) != 503 and now, "the first round")
    assert (view["rails"], view["causes"][0]["culprit"]) == (["mlx5_0/1"], "gpu3 mlx5_0/1")
    assert {node["node"]: [(port["rail"], port["state"]) for port in node["ports"]]
            for node in view["nodes"]} == {
        "gpu1": [(0, "unknown")], "gpu2": [(0, "unknown")], "gpu3": [(0, "faulty")], "gpu4": []}

    wait_for(lambda: page_view(first)["age_seconds"] > 1, "a second of views")
    assert page_view(first)["time"] == view["time"]
