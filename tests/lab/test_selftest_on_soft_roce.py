"""`rdmawatch selftest` on Soft-RoCE, which has real verbs and packet counters, and no firmware or clock."""

import json

import pytest

from rdmalab import wait_for
from rdmalab.faults import Fault
from rdmalab.trial import Trial


@pytest.mark.slow
def test_roce_is_confirmed_and_what_needs_an_adapter_is_not_tried(mesh, watcher):
    def with_every_port_loaded():
        result = mesh.nodes["node1"].run(["rdmawatch", "selftest", "node2", "--json"], check=False,
                                         timeout=120)
        assert result.stdout, result.stderr
        return "not loaded" not in result.stdout and "a job's traffic" not in result.stdout and result

    # A steady rate, since the load's volume is worked out from it.
    mesh.faults.on(Fault("throttle", ("node1", "node2"), amount=25))
    trial = Trial(watcher)
    result = wait_for(with_every_port_loaded, "the traffic of earlier tests to be forgotten", 180,
                      interval=15)
    report = json.loads(result.stdout)
    outcomes = {each["name"]: [check["outcome"] for check in each["checks"]]
                for each in report["assumptions"]}
    expected = {"roce_addressing": ["confirmed"] * 2, "rdma_cm": ["confirmed"] * 2,
                "infiniband_addressing": ["not_tried"], "subnet_administrator": ["not_tried"]}
    expected |= dict.fromkeys(("counters", "packet_counters", "counter_batch", "counter_cache"),
                              ["confirmed"] * 4)
    expected |= dict.fromkeys(("firmware_cost", "timestamps", "bandwidth"), ["not_tried"] * 4)
    assert {name: outcomes[name] for name in expected} == expected, result.stdout
    assert result.returncode == 0, result.stdout
    trial.all_clear()
