"""`rdmawatch snapshot`, and `explain` on what it prints."""

import json
import subprocess

import pytest

from explaining import PASTES, codes, explained, only_finding, run_explain
from sysfs_tree import Tree


class Node:
    def __init__(self, binary, folder, number):
        self.binary = binary
        self.tree = Tree(folder, machine=number)
        self.device = self.tree.add("mlx5_0", port_xmit_packets=50000, port_rcv_packets=50000)
        self.port = self.device.port
        self.settings = folder / "settings.yaml"
        self.settings.write_text(f"node_name: gpu{number}\nstate_dir: {folder}/state\n")
        self.flags = [*self.tree.flags, f"--config.file={self.settings}", f"--path.socket={folder}/none"]

    def snapshot(self, at=0):
        """Dated `at` seconds, so that no test has to wait."""
        document = json.loads(subprocess.check_output([self.binary, "snapshot", *self.flags]))
        for clock, start in (("unix", 1_700_000_000), ("monotonic", 5000)):
            document["snapshot"][f"taken_{clock}_microseconds"] = (start + at) * 10**6
        return json.dumps(document, indent=2) + "\n"


@pytest.fixture
def nodes(rdmawatch, tmp_path):
    return [Node(rdmawatch, tmp_path / str(number), number) for number in (1, 2, 3)]


@pytest.fixture
def node(rdmawatch, tmp_path):
    return Node(rdmawatch, tmp_path, 1)


def test_a_snapshot_of_format_1_still_opens(rdmawatch):
    """Never regenerate this file: it stands for the snapshots that users have stored."""
    answer = explained(rdmawatch, (PASTES / "snapshot-format-1.json").read_text())
    assert (answer["node"], answer["nodes"][0]["time"]) == ("gpu1", "2023-11-14T22:13:20.000Z")
    infiniband, roce = answer["ports"]
    keys = ("state", "lid", "pkeys", "rate_bits_per_second", "saturated_counters")
    assert [infiniband[key] for key in keys] == [
        "ACTIVE", 257, ["0x800b", "0x7fff"], 400 * 10**9, ["link_downed"]]
    assert infiniband["totals"]["ack_timeouts"] == 49
    assert [roce[key] for key in ("gid", "gid_index", "role")] == ["10.2.0.1", 1, "auxiliary"]
    assert codes(answer) == ["traffic_blackhole", "pcie_degraded", "memlock_low", "counter_saturated"]


def test_the_stored_reading_alone_gives_the_same_findings(rdmawatch):
    document = json.loads((PASTES / "snapshot-format-1.json").read_text())
    assert codes(explained(rdmawatch, json.dumps(document["snapshot"]))) == codes(document)


def test_it_opens_again_whatever_the_device_says_and_however_it_was_pasted(rdmawatch, node):
    node.device.set(node_desc=b'root@x:~# "\xff\\ ==> {')
    assert explained(rdmawatch, node.snapshot())["devices"][0]["description"] == 'root@x:~# "\ufffd\\ ==> {'
    node.device.set(node_desc="plain")
    pasted = "Here it is:\n$ rdmawatch snapshot\n" + node.snapshot() + "Thanks\n"
    for text in (pasted.replace("\n", "\r\n> "), " ".join(pasted.split()), pasted.encode("utf-16")):
        answer = explained(rdmawatch, text)
        assert (answer["node"], answer["ports"][0]["lid"], codes(answer)) == ("gpu1", 257, [])


@pytest.mark.parametrize("damage, cause", [
    (lambda text: text[:len(text) // 2], "damaged"),
    (lambda text: text.replace('"format": 1', '"format": 2'), "use a newer one"),
    (lambda text: text.replace('"lid": 257', '"lid": -1'), "ports[0].lid"),
])
def test_a_damaged_snapshot_is_refused_with_the_cause(rdmawatch, node, damage, cause):
    done = run_explain(rdmawatch, damage(node.snapshot()))
    assert done.returncode == 3 and cause in done.stderr


def test_two_of_one_node_give_rates_in_either_order(rdmawatch, node):
    before = node.snapshot()
    node.port.add(port_xmit_data=2500, port_xmit_packets=100, port_rcv_packets=90)
    after = node.snapshot(at=20)
    for text in (before + after, after + before):
        answer = explained(rdmawatch, text)
        assert (len(answer["ports"]), codes(answer)) == (1, [])
        assert answer["ports"][0]["per_second"]["transmitted_bytes"] == 500
    assert "mlx5_0/1 transmitted_bytes 10000 500" in " ".join(run_explain(rdmawatch, text).stdout.split())


@pytest.mark.parametrize("change, expected", [
    (lambda node: node.port.add(local_ack_timeout_err=14, port_xmit_packets=16), ["traffic_blackhole"]),
    (lambda node: node.port.add(symbol_error=500), ["link_errors"]),
    (lambda node: node.port.down(), ["port_down"]),
    (lambda node: node.port.set(rate="100 Gb/sec (1X NDR)"), ["link_degraded"]),
    (lambda node: node.device.remove(), ["device_missing"]),
    (lambda node: node.device.rename("ibp3s0"), []),
    (lambda node: node.port.set(port_rcv_packets=9000, local_ack_timeout_err=14), []),
    (lambda node: (node.tree.reboot(), node.port.add(symbol_error=500)), []),
    (lambda node: (node.tree.reboot(), node.port.down()), ["port_down"]),
], ids=["black hole", "errors", "down", "slower", "gone", "renamed", "reset", "rebooted", "back dead"])
def test_two_of_one_node_show_what_changed(rdmawatch, node, change, expected):
    before = node.snapshot()
    change(node)
    assert codes(explained(rdmawatch, before + node.snapshot(at=60))) == expected


def test_nodes_are_compared(rdmawatch, nodes):
    def compared(*chosen):
        return explained(rdmawatch, "".join(node.snapshot() for node in chosen))

    assert (compared(*nodes)["differences"], codes(compared(*nodes))) == ([], [])
    nodes[2].port.set_pkeys(0x7fff)
    assert codes(compared(*nodes)) == ["no_partition"]
    nodes[2].port.set_pkeys(0x800c)
    assert only_finding(compared(*nodes), "partition_mismatch")["culprit"] == "gpu3"
    assert only_finding(compared(*nodes[1:]), "partition_mismatch")["scope"] == "fabric"
    nodes[1].port.set(rate="200 Gb/sec (2X NDR)")
    answer = compared(*nodes[:2])
    assert codes(answer) == ["link_degraded", "inventory_differs"] and answer["findings"][0]["node"] == "gpu2"
    assert {"setting": "rate", "value": "200 Gb/s", "nodes": ["gpu2"]} in answer["differences"]


def test_a_port_that_the_node_s_settings_leave_unjudged_stays_so(rdmawatch, node):
    node.tree.add("mlx5_1").port.init()
    assert codes(explained(rdmawatch, node.snapshot())) == ["no_subnet_manager"]
    node.settings.write_text(node.settings.read_text() + "devices: {auxiliary: [mlx5_1]}\n")
    assert codes(explained(rdmawatch, node.snapshot())) == []


def test_it_carries_what_only_the_daemon_knows(rdmawatch, node, new_daemon, tmp_path):
    daemon = new_daemon(sysfs=node.tree.sysfs, procfs=node.tree.procfs).start()
    node.port.set(sm_lid="0x9")
    daemon.wait_for_finding("subnet_manager_changed")
    text = daemon.command("snapshot").stdout
    assert json.loads(text)["source"] == "daemon"
    assert codes(explained(rdmawatch, text)) == ["subnet_manager_changed"]

    other = Tree(tmp_path / "other")
    document = json.loads(daemon.command("snapshot", *other.flags).stdout)
    assert (document["source"], document["ports"]) == ("direct", [])


def test_its_error_counters_do_not_wait_for_the_daemons_next_reading(rdmawatch, node, new_daemon):
    daemon = new_daemon({"poll_interval": "1m"}, sysfs=node.tree.sysfs, procfs=node.tree.procfs).start()
    before = daemon.command("snapshot").stdout
    node.port.add(symbol_error=5000)
    answer = explained(rdmawatch, before + daemon.command("snapshot").stdout)
    assert answer["ports"][0]["increases"]["symbol_errors"] == 5000


def test_a_snapshot_that_cannot_be_written_fails(rdmawatch, node):
    with open("/dev/full", "w") as full:
        done = subprocess.run([rdmawatch, "snapshot", *node.flags], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"No space left" in done.stderr
