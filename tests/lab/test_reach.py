"""`rdmawatch test` on Soft-RoCE."""

import json

import pytest

from rdmalab import wait_for


def run_test(lab):
    """On a starved host a node can be too late to count, and then the test rightly says unknown."""
    def complete():
        result = lab.nodes["node1"].run(["rdmawatch", "test", "--json"], check=False)
        document = json.loads(result.stdout)
        print(document["summary"], document["unknowns"], "took", document["duration_seconds"])
        assert document["exit_code"] == result.returncode
        return None if document["unknowns"] else document

    return wait_for(complete, "a test that leaves nothing out", timeout=90)


def named(document):
    return [(each["code"], each.get("culprit"), each.get("device")) for each in document["findings"]]


def test_a_healthy_mesh_passes_and_is_not_disturbed(mesh, watcher):
    document = run_test(mesh)
    assert document["exit_code"] == 0
    assert document["reachability"]["paths"] == {"passed": 24, "failed": 0, "untested": 0}
    for daemon in mesh.daemons.values():
        watcher.poll(daemon)
    assert not watcher.current() and not watcher.paths_not_up()


@pytest.mark.parametrize("fault, code, outcome", [
    ("blackhole", "port_isolated", "lost"),
    pytest.param("mtu-blackhole", "mtu_blackhole", "full_size_lost", marks=pytest.mark.slow)])
def test_it_names_the_port(mesh, watcher, fault, code, outcome):
    with mesh.faults.during(fault, "node3", rail=1):
        document = run_test(mesh)
        # Or the heartbeat's own finding would come during the next test.
        wait_for(lambda: code in [finding.code for finding in watcher.current()], "the daemons", timeout=60)
    assert (document["exit_code"], named(document)) == (2, [(code, "node3", "rxe1")])
    assert [path["outcome"] for path in document["reachability"]["paths_not_passed"]] == [outcome] * 6
