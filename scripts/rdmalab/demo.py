"""What scripts/run shows on a machine with no RDMA device."""

import argparse
import signal
import time
from contextlib import ExitStack

from rdmalab import monitoring, scenarios
from rdmalab.cli import publish_daemons
from rdmalab.lab import Lab, start_lab
from rdmalab.support import run_program, wait_for
from rdmalab.topology import HOST_ADDRESS
from rdmalab.trial import Trial
from rdmalab.watcher import Finding, Watcher, watching
from rdmalab.web import published


def step(message: str) -> None:
    print(f"\n==> {message}", flush=True)


def show_status(lab: Lab, name: str) -> None:
    print(f"{name}$ rdmawatch status")
    print(lab.nodes[name].run(["rdmawatch", "status"]).stdout, end="", flush=True)


def tour(lab: Lab, watcher: Watcher, alertmanager: monitoring.Alertmanager) -> None:
    # The tests judge the verdicts. Here, whatever else the daemons say is simply shown.
    trial = Trial(watcher, [Finding(name) for name in lab.nodes])
    step("Waiting for the heartbeat to reach every peer")
    trial.paths_up()
    show_status(lab, "node1")

    step("Making a black hole: the switch drops node2's RDMA packets. Its port stays ACTIVE, and TCP works")
    scenario = scenarios.isolated_node(["node2", "node1", "node3"])
    began = time.monotonic()
    lab.faults.on(scenario.fault)
    print(f"All three nodes name node2 after {trial.all_of(scenario.required) - began:.1f} s.")
    show_status(lab, "node2")
    alerts = wait_for(alertmanager.alerts, "an alert in Alertmanager")
    print(f"\nAlertmanager holds: {', '.join(sorted(alerts))}")

    step("Healing the switch")
    began = time.monotonic()
    lab.faults.heal()
    trial.all_clear()
    print(f"Every path is up and every finding has cleared after {time.monotonic() - began:.1f} s.")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/run")
    parser.add_argument("--once", action="store_true")
    parser.add_argument("daemon_flags", nargs="*")
    arguments = parser.parse_args()

    step("Booting three nodes with Soft-RoCE under QEMU (about 20 s)")
    with start_lab(nodes=3) as lab, ExitStack() as stack:
        step("Starting rdmawatch on each, then Prometheus and Alertmanager")
        alertmanager = stack.enter_context(monitoring.alertmanager(lab))
        lab.start_daemons({**lab.mesh_settings(), "alertmanager": {"urls": [alertmanager.url]}},
                          flags=arguments.daemon_flags)
        stack.enter_context(monitoring.prometheus(lab, [alertmanager]))
        pages = publish_daemons(lab, stack)
        servers = {"Prometheus": monitoring.PROMETHEUS_PORT, "Alertmanager": monitoring.ALERTMANAGER_PORT}
        for name, port in servers.items():
            pages[name] = stack.enter_context(published(lab.namespace, (HOST_ADDRESS, port), port))
        addresses = "\n".join(f"  {name:14}{url}" for name, url in pages.items())
        print(addresses)
        with watching(lab, interval=0.2) as watcher:
            tour(lab, watcher, alertmanager)
        if not arguments.once:
            step("The lab stays up until Ctrl-C")
            print(f"{addresses}\nIn another terminal, try:\n"
                  "  scripts/lab fault one-way node1 node3     (scripts/lab fault --help lists them all)\n"
                  "  scripts/lab exec node1 rdmawatch probe node3\n"
                  "  scripts/lab heal", flush=True)
            signal.pause()
    return 0


if __name__ == "__main__":
    run_program(main)
