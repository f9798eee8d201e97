"""`rdmawatch selftest` on the stand-in, which counts packets and no bytes, and is far below its rate."""

import json

from fabric import Subnet
from program.sysfs_tree import write


def test_it_tells_what_the_stand_in_does_as_an_adapter_would_from_what_it_does_not(start_cluster, tmp_path):
    subnet = Subnet(tmp_path / "subnet")
    with start_cluster(tmp_path, [{"subnet": subnet, "lid": lid} for lid in (2, 3)]) as cluster:
        write(cluster[1].adapter.folder / "clock_khz", 156250)
        cluster[2].adapter.port.set(lifespan=5000)
        with cluster.trial():
            result = cluster[1].command("selftest", "node2", "--json")

    assert result.returncode == 1, result.stderr
    report = json.loads(result.stdout)
    outcomes = {each["name"]: [check["outcome"] for check in each["checks"]]
                for each in report["assumptions"]}
    expected = {
        "infiniband_addressing": ["confirmed"],
        "roce_addressing": ["not_tried"],
        "subnet_administrator": ["not_tried"],
        "counters": ["confirmed"] * 2,
        "byte_counters": ["contradicted"] * 2,
        "packet_counters": ["confirmed"] * 2,
        "counter_cache": ["confirmed", "contradicted"],
        "bandwidth": ["contradicted"] * 2,
    }
    assert {name: outcomes[name] for name in expected} == expected, result.stdout
    # How soon the host sees a stamped completion depends on this machine's load.
    assert [outcome == "not_tried" for outcome in outcomes["timestamps"]] == [False, True]
    for node, lid in zip(report["nodes"], (2, 3)):
        [port] = node["ports"]
        assert f"active, LID {lid}," in port["address"]
        assert port["times"]["polls"] > 0 and port["times"]["reads"]["state"] > 0
