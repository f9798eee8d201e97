"""The status document, `status` and `check` give one verdict."""

import json
import signal

import pytest


def agreed(node, state):
    """Waits for that state, and gives the daemon's `health` once the commands say the same."""
    node.wait_until(lambda: node.status()["health"]["state"] == state, state)
    health = node.status()["health"]
    checked = json.loads(node.command("check", "--json").stdout)["health"]
    assert {key: checked[key] for key in checked if key != "detail"} == {
        key: health[key] for key in health if key != "detail"}
    assert node.command("status").stdout.splitlines()[1].startswith(health["headline"] + ". ")
    return health


def test_ports_alone_are_not_called_healthy(node, tree):
    tree.add("mlx5_0")
    assert "no heartbeat runs" in agreed(node.start(), "untested")["detail"]
    assert node.status()["verdict"] == "ok"


@pytest.mark.parametrize("harm", [lambda port: port.down(), lambda port: port.init()], ids=["down", "init"])
def test_a_port_in_its_boot_grace_is_unknown_and_drains_nothing(node, tree, harm):
    tree.add("mlx5_0")
    port = tree.add("mlx5_1").port
    node.start().stop()
    tree.reboot(uptime=20)
    harm(port)
    health = agreed(node.start(), "unknown")
    assert (health["headline"], health["active_ports"], health["fabric_ports"]) == (
        "Not active: mlx5_1/1", 1, 2)
    assert (node.status()["verdict"], node.command("check").returncode) == ("unknown", 0)


def test_an_unreadable_state_is_unknown(node, tree):
    port = tree.add("mlx5_0").port
    node.start()
    port.set(state="garbled")
    assert agreed(node, "unknown")["headline"] == "Cannot read mlx5_0/1"
    assert node.command("check").returncode == 3
    port.up()
    agreed(node, "untested")


def test_a_lost_adapter_still_counts(node, tree):
    devices = [tree.add(f"mlx5_{number}") for number in range(8)]
    node.start()
    node.wait_until((node.state_dir / "state.json").exists, "the state file")
    devices[5].remove()
    health = agreed(node, "critical")
    assert (health["headline"], health["active_ports"], health["fabric_ports"]) == (
        "This node has a fault: mlx5_5", 7, 8)
    assert node.status()["missing_ports"] == [{"device": "mlx5_5", "port": 1}]
    assert ["mlx5_5/1", "MISSING"] in [line.split() for line in node.command("status").stdout.splitlines()]
    assert node.command("retire", "mlx5_5").returncode == 0
    assert agreed(node, "untested")["fabric_ports"] == 7


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_a_restart_during_a_fault_is_starting_and_then_the_fault_with_its_age(node, tree, how):
    tree.add("mlx5_0").set_pci_link(width=8)
    node.configure({"findings": {"pcie_degraded": {"hold": "1s"}}})
    since = node.start().wait_for_finding("pcie_degraded")["since"]
    history = node.state_dir / "history.jsonl"
    node.wait_until(lambda: history.exists() and "pcie_degraded" in history.read_text(), "its entry")
    node.stop(how)
    node.start()
    assert node.log().count("ready: unknown: The daemon has restarted") == 1
    states = set()
    node.wait_until(lambda: states.add(node.status()["health"]["state"]) or "warning" in states, "the fault")
    assert states <= {"starting", "warning"}
    assert node.findings("pcie_degraded")[0]["since"] == since


def test_a_fault_that_ended_during_a_restart_does_not_keep_it_starting(node, tree):
    device = tree.add("mlx5_0")
    device.set_pci_link(width=8)
    node.configure({"findings": {"pcie_degraded": {"hold": "0s"}}})
    node.start().wait_for_finding("pcie_degraded")
    node.stop()
    device.set_pci_link()
    agreed(node.start(), "untested")
