"""What the counters show of a real job's connection."""

import signal

from rdmalab import Fault, scenarios, wait_for
from rdmalab.jobs import pingpong
from rdmalab.trial import Trial
from rdmalab.watcher import Finding


def test_killing_the_server_of_a_job_pages_no_one(mesh, watcher):
    def received():
        return mesh.daemons["node1"].metric("rdmawatch_port_received_packets_total")

    stalled = Finding("node1", "connection_stalled", "fabric", "info", "rxe0")
    trial = Trial(watcher, [stalled])
    before = received()
    with pingpong(mesh.nodes["node2"], mesh.nodes["node1"], iterations=10**9) as (server, client):
        wait_for(lambda: received() > before + 1000, "the job to run", interval=0.5)
        # Suspended meanwhile, the client is sure to have the next turn, and so to send to a dead peer.
        client.signal(signal.SIGSTOP)
        trial.hold(0.5)
        server.stop(signal.SIGKILL)
        client.signal(signal.SIGCONT)
        trial.all_of([stalled])
        trial.hold(3, [stalled])
        assert client.running()


def test_black_hole_on_nodes_with_and_without_a_mesh(lab, rdmawatch, watcher):
    """node4 has only its counters, and runs a job with node3. The other three are a mesh."""
    meshed = ["node1", "node2", "node3"]
    required = [
        Finding("node4", "traffic_blackhole", "fabric", device="rxe0"),
        Finding("node1", "path_broken", "fabric", "critical", "rxe0", "node2", direction="both"),
        Finding("node2", "path_broken", "fabric", "critical", "rxe0", "node1", direction="both"),
    ]
    trial = Trial(watcher, required + scenarios.starting_up(meshed), meshed)
    lab.start_daemons({}, ["node4"])
    lab.start_daemons(names=meshed)
    trial.all_clear()
    lab.faults.on(Fault("blackhole", ("node4",)))
    lab.faults.on(Fault("blackhole", ("node1", "node2"), rail=0))
    with pingpong(lab.nodes["node3"], lab.nodes["node4"], iterations=100) as (_, client):
        trial.all_of(required)
        trial.hold(2, required)
        assert client.running(), "ibv_rc_pingpong should be stuck"
        lab.faults.heal()
        assert client.wait() == 0
    trial.all_clear()
    assert all(daemon.running() for daemon in lab.daemons.values())
