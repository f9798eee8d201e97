"""Each fault gets the right finding on the right nodes, no other at any moment, and clears by itself."""

import signal
from dataclasses import replace

import pytest

from rdmalab import scenarios, wait_for
from rdmalab.trial import Trial, play
from rdmalab.watcher import Finding

NODES = ["node1", "node2", "node3", "node4"]


def victims(*first):
    return [*first, *(name for name in NODES if name not in first)]


def by_fault(*cases, slow=()):
    marked = [pytest.param(case, marks=pytest.mark.slow) for case in slow]
    return pytest.mark.parametrize("scenario", [*cases, *marked], ids=lambda scenario: str(scenario.fault))


@by_fault(
    scenarios.isolated_node(victims("node2")),
    scenarios.one_way_cut(victims("node1", "node3")),
    scenarios.dead_fabric(NODES),
    scenarios.split_fabric(victims("node1", "node4")),
    scenarios.bad_ecmp_path(victims("node3")),
    scenarios.lossy_node(victims("node3"), rail=0),
    scenarios.mtu_blackhole_at_node(victims("node4"), rail=1),
    scenarios.link_down(victims("node3"), rail=1),
    scenarios.device_removed(victims("node1"), rail=1),
    slow=[scenarios.isolated_node(victims("node4"), rail=1),
          scenarios.one_way_cut(victims("node3", "node1"), rail=0),
          scenarios.mtu_blackhole(victims("node2", "node3"), rail=0),
          scenarios.slow_node(victims("node1"), rail=0),
          scenarios.lossy_path(victims("node2", "node4"), rail=1)],
)
def test_fault_is_named_and_clears(mesh, watcher, scenario):
    print(play(mesh, watcher, scenario))


def test_loss_is_counted_by_trains(mesh):
    wait_for(lambda: {path.get("loss_evidence") for path in mesh.daemons["node1"].status()["paths"]}
             == {"trains"}, "a count of trains on every path", timeout=60)


def test_two_ports_that_fail_together_are_neither_nodes_fault(mesh, watcher):
    """Each sees two healthy peers, and learns of the other from the members that count outages."""
    shared = [Finding(name, "no_peer_reachable", "fabric", "critical", "rxe0") for name in ("node1", "node3")]
    seen = [Finding(name, "peer_isolated", "fabric", "warning", "rxe0") for name in NODES]
    trial = Trial(watcher, shared + seen)
    with mesh.faults.during("dead-switch", "node1", "node3", rail=0):
        trial.all_of(shared)
        trial.hold(2, shared)
    trial.all_clear()


@pytest.mark.slow
@pytest.mark.xfail(reason="the allowance for late timers hides it: see the limits in docs/heartbeat.md")
def test_two_ports_that_turn_slow_together_are_neither_nodes_fault(mesh, watcher):
    trial = Trial(watcher, [Finding(name, "path_slow", "fabric") for name in NODES])
    with mesh.faults.during("delay", "node2", "node4", rail=0):
        trial.all_of([Finding(name, "path_slow", "fabric") for name in NODES])
    trial.all_clear()


def test_a_restarted_or_killed_daemon_is_no_rdma_fault(mesh, watcher):
    daemon, down = mesh.daemons["node2"], scenarios.agent_down(victims("node2"))
    trial = Trial(watcher, [replace(finding, severity="info") for finding in down])
    assert daemon.stop() == 0
    trial.hold(2)
    daemon.start()
    trial.all_clear()

    trial = Trial(watcher, down)
    daemon.stop(signal.SIGKILL)
    trial.all_of([replace(finding, severity="warning") for finding in down])
    daemon.start()
    trial.all_clear()
    trial.hold(2)


@pytest.mark.slow
def test_a_daemon_stopped_for_20_seconds_is_no_rdma_fault(mesh, watcher):
    trial = Trial(watcher, scenarios.agent_down(victims("node3")))
    mesh.daemons["node3"].signal(signal.SIGSTOP)
    try:
        trial.hold(20)
    finally:
        mesh.daemons["node3"].signal(signal.SIGCONT)
    trial.hold(4)
    trial.all_clear()


def test_a_paused_machine_is_no_rdma_fault(mesh, watcher):
    """Unlike a stopped daemon's, its adapter acknowledges nothing."""
    play(mesh, watcher, scenarios.paused_machine(victims("node4")))


@pytest.mark.slow
def test_a_step_of_the_wall_clock_changes_nothing(mesh, watcher):
    trial = Trial(watcher)
    for step in ("-2 hours", "+2 hours"):
        mesh.nodes["node1"].run(["date", "--set", step])
        beats = mesh.daemons["node1"].metric("rdmawatch_heartbeat_rtt_seconds_count")
        trial.hold(2)
        assert mesh.daemons["node1"].metric("rdmawatch_heartbeat_rtt_seconds_count") > beats
    trial.all_clear()


def test_lost_arp_is_named_and_stalls_nothing_else(mesh, watcher):
    def beats_to_others():
        return {(path["device"], path["peer"]): path["beats_sent"]
                for path in mesh.daemons["node1"].status()["paths"] if path["peer"] != "node2"}

    unresolved = [Finding(name, "address_unresolved", "fabric", "critical", "rxe0", peer)
                  for name, peer in (("node1", "node2"), ("node2", "node1"))]
    trial = Trial(watcher, unresolved)
    with mesh.faults.during("no-arp", "node1", "node2", rail=0):
        trial.all_of(unresolved)
        trial.paths_up(except_for=["node1 -> node2 on rxe0", "node2 -> node1 on rxe0"])
        before = beats_to_others()
        trial.hold(4, unresolved)
        after = beats_to_others()
        assert len(before) == 4 and all(after[path] > before[path] for path in before)
    trial.all_clear()


def test_the_mesh_follows_a_gid_that_moves(mesh, watcher):
    scenario = scenarios.gid_move(victims("node4"), rail=0)
    trial = Trial(watcher, scenario.required + scenario.tolerated)
    mesh.faults.on(scenario.fault)
    trial.all_of(scenario.required)
    trial.hold(3)
    trial.paths_up()
    mesh.faults.off(scenario.fault)
    trial.hold(3)
    trial.all_clear(scenario.lingering)


@by_fault(
    scenarios.isolated_node(victims("node3"), rail=1),
    slow=[scenarios.dead_fabric(NODES), scenarios.mtu_mismatch(victims("node4"), rail=0)],
)
def test_fault_from_before_the_first_start(lab, rdmawatch, watcher, scenario):
    trial = Trial(watcher, scenario.required + scenarios.starting_up(NODES))
    lab.faults.on(scenario.fault)
    lab.start_daemons()
    trial.all_of(scenario.required)
    trial.hold(2, scenario.required)
    lab.faults.off(scenario.fault)
    trial.all_clear()
