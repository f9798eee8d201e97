"""The RDMA modules are unloaded and loaded under a running daemon."""

import signal
from contextlib import contextmanager

import pytest

from rdmalab import driver, wait_for
from rdmalab.trial import Trial
from rdmalab.watcher import Finding

USERS_OF_UVERBS = "cat /sys/module/ib_uverbs/refcnt"
KERNELS_LOADER = "/proc/sys/kernel/modprobe"


@contextmanager
def driver_unloaded(lab, node):
    """Fails if anything asks the kernel for ib_core meanwhile, as opening an RDMA netlink socket does."""
    loader, requests = node.run(f"cat {KERNELS_LOADER}").stdout.strip(), node.folder / "requests"
    requests.write_text("")
    node.run("printf '#!/bin/sh\\necho $* >>/lab/requests\\nexit 1\\n' >/tmp/loader; chmod +x /tmp/loader; "
             f"echo /tmp/loader >{KERNELS_LOADER}")
    try:
        node.run(driver.unload_script())
        yield
        assert "net-pf-16-proto-20" not in requests.read_text()
        node.run("rdma link", check=False)
        assert "net-pf-16-proto-20" in requests.read_text(), "such a request would go unseen"
    finally:
        node.run(f"echo {loader} >{KERNELS_LOADER}; {driver.load_script(lab.topology.rails)}")


def test_a_release_lets_the_driver_be_reloaded_and_no_node_is_blamed(mesh, watcher):
    node, daemon = mesh.nodes["node3"], mesh.daemons["node3"]
    missing = [Finding("node3", "device_missing", "fabric", "info", name) for name in mesh.topology.devices]
    goodbyes = [Finding(name, "peer_agent_down", "peer", "info", peer="node3")
                for name in mesh.nodes if name != "node3"]
    held = int(node.run(USERS_OF_UVERBS).stdout)
    assert node.run(driver.unload_script(), check=False).returncode != 0

    trial = Trial(watcher, missing + goodbyes)
    try:
        # In one command, so that nothing has time to close after `release` has returned.
        after = node.run(f"rdmawatch release && {{ ls -l /proc/{daemon.pid}/fd; {USERS_OF_UVERBS}; }}").stdout
        assert "/dev/infiniband" not in after and "infinibandevent" not in after
        assert int(after.split()[-1]) < held
        with driver_unloaded(mesh, node):
            trial.all_of(missing + goodbyes)
    finally:
        node.run("rdmawatch resume")
    trial.all_clear()


@pytest.mark.slow
def test_a_daemon_that_opens_no_verbs_needs_no_release(lab, rdmawatch):
    node, daemon = lab.nodes["node3"], lab.daemons["node3"]
    lab.start_daemons({"devices": {"open_verbs": False}}, names=["node3"])

    def mtus():
        """Only an open device tells them."""
        return [port.get("mtu") for port in daemon.status()["ports"]]

    with driver_unloaded(lab, node):
        wait_for(lambda: not mtus(), "the ports to go")
        wait_for(lambda: any(each["code"] == "device_missing" for each in daemon.status()["findings"]),
                 "device_missing")
        # A finding makes the daemon ask in the background who has queue pairs on its device.
        for _ in range(3):
            seen = daemon.status()["time"]
            wait_for(lambda: daemon.status()["time"] != seen, "the next poll")
    wait_for(lambda: not daemon.status()["findings"], "the ports to be back")
    assert mtus() == [None, None]
    assert '"mtu"' not in node.run("rdmawatch check --json").stdout
    daemon.configure({})
    daemon.signal(signal.SIGHUP)
    wait_for(lambda: mtus() == [4096, 4096], "the devices to be opened")
