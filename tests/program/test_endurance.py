"""Faults of the host that the daemon must survive, with scrapes answered and no false finding.

RDMAWATCH_FAULT_SECONDS makes each last longer than the default, which just outlasts the usual hold time.
"""

import http.client
import json
import os
import re
import resource
import signal
import time
from datetime import datetime

import pytest

from daemon_process import free_port, wall_clock_offset_by
from sysfs_tree import write

FAULT_SECONDS = float(os.environ.get("RDMAWATCH_FAULT_SECONDS", 6))
RECEIVED = 'rdmawatch_port_received_packets_total{device="mlx5_1",port="1"}'


@pytest.fixture
def tree(tree):
    tree.add("mlx5_0")
    tree.add("mlx5_1")
    return tree


@pytest.fixture
def daemon(new_daemon, tree):
    return new_daemon(sysfs=tree.sysfs, procfs=tree.procfs)


def throughout_the_fault():
    end = time.monotonic() + FAULT_SECONDS
    while time.monotonic() < end:
        yield
        time.sleep(0.2)


def raised(daemon):
    """Every code that was ever logged."""
    return set(re.findall(r"finding started: (\w+)", daemon.log()))


def assert_still_polls(daemon, tree):
    port = tree.devices[1].port
    port.add(port_rcv_packets=1000)
    daemon.wait_until(lambda: daemon.samples().get(RECEIVED) == port.get("port_rcv_packets"), "a new reading")


@pytest.mark.parametrize("from_the_start", [False, True])
def test_blocked_reads_delay_no_other_device_nor_the_exit(daemon, tree, from_the_start):
    if not from_the_start:
        daemon.start()
    with tree.devices[0].port.hung():
        if from_the_start:
            daemon.start()
        assert daemon.wait_for_finding("collector_stalled")["device"] == "mlx5_0"
        daemon.reload()
        threads = set()
        for _ in () if from_the_start else throughout_the_fault():
            assert_still_polls(daemon, tree)
            threads.add(len(os.listdir(f"/proc/{daemon.process.pid}/task")))
        assert len(threads) <= 3, "threads pile up behind the read"
        assert_still_polls(daemon, tree)
        daemon.process.terminate()
        assert daemon.process.wait(2) == 0
    assert raised(daemon) == {"collector_stalled"}


def test_running_out_of_descriptors(daemon, tree):
    peers = daemon.folder / "peers"
    write(peers, "node1")
    daemon.configure({"mesh": {"peers_file": peers, "insecure": True, "listen_address": "127.0.0.1",
                               "port": free_port()}})
    daemon.start()
    scraper = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=10)

    def scrape():
        scraper.request("GET", "/api/v1/status")
        return json.load(scraper.getresponse())

    scrape()
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    write(peers, "node1\n127.0.0.2")
    assert "Too many open files" in daemon.reload()
    for _ in throughout_the_fault():
        tree.devices[1].port.add(port_rcv_packets=1)
        status = scrape()
        assert len(status["ports"]) == 2
    assert any("peers_file" in notice for notice in status["notices"])

    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, limits)
    scraper.close()
    assert_still_polls(daemon, tree)
    daemon.wait_until(lambda: daemon.status()["mesh"]["members"] == 1, "the new member")
    assert raised(daemon) <= {"peer_agent_down"}


def test_low_limit_on_descriptors_loses_no_counter(daemon, tree):
    def port_series():
        return {series for series in daemon.samples() if "_counter_total" in series}

    daemon.start()
    usual = port_series()
    daemon.stop()
    daemon.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)))
    assert_still_polls(daemon, tree)
    assert port_series() == usual
    assert raised(daemon) == set()


def test_wall_clock_stepped_either_way(daemon, tree):
    offset = daemon.folder / "clock"
    write(offset, "+0")
    daemon.env |= wall_clock_offset_by(offset)
    # A hold that were counted on the wall clock would run out.
    daemon.configure({"findings": {"no_subnet_manager": {"hold": "1h"}}})
    daemon.start()
    tree.devices[0].port.init()

    def days_ahead():
        shown = datetime.fromisoformat(daemon.status()["time"].replace("Z", "+00:00"))
        return round((shown.timestamp() - time.time()) / 86400)

    for days in (400, -400, 0):
        write(offset, str(days * 86400))
        daemon.wait_until(lambda: days_ahead() == days, "the step")
        assert_still_polls(daemon, tree)
        assert 0 <= daemon.samples()["rdmawatch_sample_age_seconds"] < 60
    assert raised(daemon) == set()
    tree.devices[1].port.down()
    daemon.wait_for_finding("port_down")


def test_paused_process_blames_no_one(new_daemon, tree):
    mesh = {"peers": "127.0.0.[1-2]", "insecure": True, "port": free_port()}
    daemon = new_daemon({"mesh": mesh | {"listen_address": "127.0.0.1"}}, sysfs=tree.sysfs,
                        procfs=tree.procfs).start()
    peer = new_daemon({"mesh": mesh | {"listen_address": "127.0.0.2"}}, name="node2").start()
    daemon.wait_until(lambda: daemon.peers() == {"127.0.0.2": "answering"}, "the peer")
    daemon.wait_for_clear("peer_agent_down")
    # A hold time is running when the pause starts, and the cause is gone when it ends.
    tree.devices[0].port.set(state="2: INIT")
    daemon.wait_until(lambda: daemon.status()["ports"][0]["state"].lower() == "init", "the state")

    daemon.process.send_signal(signal.SIGSTOP)
    daemon.log_file.write_text("")
    tree.devices[0].port.up()
    for _ in throughout_the_fault():
        tree.devices[1].port.add(port_rcv_packets=10**6, port_xmit_packets=10**6, local_ack_timeout_err=1)
    daemon.process.send_signal(signal.SIGCONT)

    for _ in range(5):
        assert_still_polls(daemon, tree)
    for each, other in ((daemon, "127.0.0.2"), (peer, "127.0.0.1")):
        each.wait_until(lambda: each.peers() == {other: "answering"}, "the peer")
    assert raised(daemon) == set()
    assert raised(peer) <= {"peer_agent_down", "no_rdma_device"}
