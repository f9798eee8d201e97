"""The probe's SA and multicast steps, against OpenSM on ibsim."""

import json
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from loopback_servers import running
from program.daemon_process import free_port
from program.sysfs_tree import Tree
from rdmalab import wait_for

TOPOLOGY = """Switch 8 "switch"
[1] "manager"[1]
[2] "node"[1]

Hca 1 "manager"
[1] "switch"[1]

Hca 1 "node"
[1] "switch"[2]
"""


class Subnet:
    def __init__(self, folder, binary, cleanup):
        self.folder, self.binary, self.cleanup = folder, binary, cleanup
        self.library = next(Path("/usr/lib").glob("*/umad2sim/libumad2sim.so"), None)
        if not self.library:
            pytest.skip("libumad2sim0 is not installed")
        self.env = os.environ | {"IBSIM_SOCKNAME": f"rdmawatch-{free_port()}-{os.getpid()}",
                                 "OSM_CACHE_DIR": str(folder), "OSM_TMP_DIR": str(folder)}
        (folder / "topology").write_text(TOPOLOGY)
        (folder / "rdmawatch.yaml").write_text("")
        cleanup.enter_context(running(["ibsim", "-s", "-n", "topology"], folder / "ibsim.log", cwd=folder,
                                      env=self.env, stdin=subprocess.DEVNULL))
        wait_for(lambda: self.env["IBSIM_SOCKNAME"] in Path("/proc/net/unix").read_text(), "ibsim")

    def on(self, host):
        return {"cwd": self.folder, "env": self.env | {"LD_PRELOAD": str(self.library), "SIM_HOST": host}}

    def run(self, *command):
        return subprocess.run(command, capture_output=True, text=True, timeout=60, **self.on("node"))

    def start_manager(self, *flags):
        manager = self.cleanup.enter_context(running(
            ["opensm", "-F", "/dev/null", "-f", "opensm.own.log", "-s", "0", *flags],
            self.folder / "opensm.log", **self.on("manager")))
        wait_for(lambda: "State: Active" in self.run("ibstat").stdout, "OpenSM to configure the port")
        wait_for(lambda: "NodeRecord" in self.run("saquery").stdout, "the SA")
        # The preloaded library fakes sysfs for libibumad alone, so the collectors get a tree of that port.
        shown = dict(re.findall(r"(\w[\w ]+): (\w+)", self.run("ibstat").stdout))
        self.guid = f"{int(shown['Port GUID'], 16):016x}"
        self.tree = Tree(self.folder / "tree")
        self.port = self.tree.add("ibsim0", lid=hex(int(shown["Base lid"])),
                                  sm_lid=hex(int(shown["SM lid"]))).port
        self.port.set_gid(0, 0xfe80 << 112 | int(self.guid, 16), "IB/RoCE v1")
        return manager

    def probe(self):
        """Gives the two steps, and the findings about them. No peer answers."""
        result = self.run(self.binary, "probe", f"127.0.0.1:{free_port()}", "--json", *self.tree.flags,
                          "--config.file=rdmawatch.yaml", "--path.socket=none")
        document = json.loads(result.stdout)
        steps = {step["step"]: (step["result"], step["detail"]) for step in document["probe"]["steps"]}
        assert [name for name, (result, _) in steps.items() if result == "failed"] == ["tcp"]
        findings = [each for each in document["findings"] if each["code"] == "management_unavailable"]
        return steps["sa_query"], steps["multicast"], findings


@pytest.fixture
def subnet(tmp_path, rdmawatch):
    with ExitStack() as cleanup:
        yield Subnet(tmp_path, rdmawatch, cleanup)


def test_both_work_until_the_manager_dies(subnet):
    manager = subnet.start_manager()
    groups = subnet.run("saquery", "-g").stdout
    assert "MGID" in groups
    query, multicast, findings = subnet.probe()
    assert (query[0], multicast[0], findings) == ("ok", "ok", [])
    wait_for(lambda: subnet.run("saquery", "-g").stdout == groups, "the probe's group to be gone")

    manager.kill()
    manager.wait()
    assert "State: Active" in subnet.run("ibstat").stdout
    query, multicast, [finding] = subnet.probe()
    assert (query[0], multicast[0], finding["severity"]) == ("note", "note", "info")
    assert "no answer from the SA" in query[1]


def test_a_limited_member_gets_its_answer_too(subnet):
    (subnet.folder / "partitions.conf").write_text("Default=0x7fff: ALL=limited, SELF=full;\n")
    subnet.start_manager("-P", "partitions.conf")
    query, _, findings = subnet.probe()
    assert (query[0], findings) == ("ok", [])


def test_a_manager_with_no_room_for_a_group_refuses_only_the_join(subnet):
    groups = "".join(f"mgid=ff12::1:{number:x}\n" for number in range(1, 1100))
    (subnet.folder / "partitions.conf").write_text(f"Default=0x7fff, ipoib:\n{groups}ALL=full;\n")
    subnet.start_manager("-P", "partitions.conf")
    query, multicast, [finding] = subnet.probe()
    assert (query[0], multicast[0], finding["severity"]) == ("ok", "note", "info")
    assert "refused" in multicast[1]


def test_a_tree_of_another_machine_asks_nothing(subnet):
    subnet.start_manager()
    subnet.port.set_gid(0, "fe80::1234", "IB/RoCE v1")
    query, multicast, findings = subnet.probe()
    assert (query[0], multicast[0], findings) == ("skipped", "skipped", [])
