"""scripts/lab: the lab from the command line."""

import argparse
import os
import signal
import sys
import time
from contextlib import ExitStack
from typing import Callable

from rdmalab.daemon import HTTP_PORT
from rdmalab.faults import KINDS, Fault
from rdmalab.kernel import DEFAULT_KERNEL, KERNEL_PACKAGES
from rdmalab.lab import Lab, find_lab, running_labs, start_lab
from rdmalab.support import LabError, progress, run_program, wait_for
from rdmalab.web import published

Arguments = argparse.Namespace


def publish_daemons(lab: Lab, stack: ExitStack) -> dict[str, str]:
    """Makes each node's status page reachable from the host."""
    return {name: stack.enter_context(published(lab.namespace, (node.address, HTTP_PORT), port))
            for port, (name, node) in enumerate(lab.nodes.items(), start=19701)}


def up(arguments: Arguments) -> int:
    started = time.monotonic()
    progress(f"Booting {arguments.nodes} node(s) under QEMU")
    if arguments.lab:
        raise LabError("a new lab names itself; --lab chooses among those that run")
    with start_lab(arguments.nodes, arguments.rails, kernel=arguments.kernel) as lab, ExitStack() as stack:
        if arguments.daemons:
            lab.start_daemons()
        for name, url in publish_daemons(lab, stack).items():
            rails = "  ".join(f"{device} {lab.nodes[name].rdma_address(rail)}"
                              for rail, device in enumerate(lab.topology.devices))
            print(f"{name}  {lab.nodes[name].address}  {rails}  status page {url}")
        print(f"{lab.name} is up after {time.monotonic() - started:.0f} s. Ctrl-C ends it.", flush=True)
        signal.pause()
    return 0


def down(arguments: Arguments) -> int:
    lab = find_lab(arguments.lab)
    os.kill(lab.owner_pid, signal.SIGTERM)
    wait_for(lambda: lab.folder not in running_labs(), f"{lab.name} to end")
    return 0


def show(_: Arguments) -> int:
    for lab in map(Lab, running_labs()):
        daemons = ", ".join(name for name, daemon in lab.daemons.items() if daemon.running())
        print(f"{lab.name}: {lab.topology.nodes} node(s), {lab.topology.rails} rail(s), in {lab.folder}")
        print(f"  daemons: {daemons or 'none'}")
        print(f"  faults: {'; '.join(map(str, lab.faults.active())) or 'none'}")
    return 0


def execute(arguments: Arguments) -> int:
    def write(chunk: bytes) -> None:
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()

    lab = find_lab(arguments.lab)
    lab.topology.number(arguments.node)
    if not arguments.words:
        raise LabError("exec needs a command")
    command = arguments.words[0] if len(arguments.words) == 1 else arguments.words
    return lab.nodes[arguments.node].stream(command, write)


def fault(arguments: Arguments) -> int:
    find_lab(arguments.lab).faults.on(
        Fault(arguments.kind, tuple(arguments.nodes), arguments.rail, arguments.amount))
    return 0


def heal(arguments: Arguments) -> int:
    faults = find_lab(arguments.lab).faults
    chosen = [fault for fault in reversed(faults.active())
              if arguments.kind in (None, fault.kind) and set(arguments.nodes) <= set(fault.nodes)]
    if arguments.kind and not chosen:
        raise LabError(f"no such fault is on; on: {'; '.join(map(str, faults.active())) or 'none'}")
    for fault in chosen:
        faults.off(fault)
        print(f"healed {fault}")
    return 0


def daemon(arguments: Arguments) -> int:
    lab = find_lab(arguments.lab)
    for name in arguments.nodes:
        lab.topology.number(name)
    daemons = [lab.daemons[name] for name in arguments.nodes or lab.daemons]
    signals = {"reload": signal.SIGHUP, "suspend": signal.SIGSTOP, "resume": signal.SIGCONT}
    for each in daemons:
        if arguments.action == "log":
            print("".join(f"{each.node.name}: {line}\n" for line in each.output().splitlines()), end="")
        elif arguments.action in signals:
            each.signal(signals[arguments.action])
        elif arguments.action != "start" and each.running():
            each.stop(signal.SIGKILL if arguments.action == "kill" else signal.SIGTERM)
        if arguments.action in ("start", "restart"):
            if not each.settings_file.exists():
                each.configure(lab.mesh_settings())
            each.start()
            each.wait_until_ready()
    return 0


def describe_faults() -> str:
    return "faults:\n" + "\n".join(
        f"  {name:16}{kind.summary}" + (f" (default {kind.amount})" if kind.amount else "")
        for name, kind in KINDS.items())


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="scripts/lab", description="A Soft-RoCE cluster. See docs/lab.md.")
    root.add_argument("--lab", metavar="NAME", help="which lab, when several are running")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Callable[[Arguments], int], summary: str,
                epilog: str = "") -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, epilog=epilog,
                                  formatter_class=argparse.RawDescriptionHelpFormatter)
        sub.set_defaults(run=action)
        return sub

    sub = command("up", up, "boot a lab, and keep it until Ctrl-C")
    sub.add_argument("--nodes", type=int, default=3, help="default: 3")
    sub.add_argument("--rails", type=int, default=1, help="RDMA networks: 1 (default) or 2")
    sub.add_argument("--kernel", choices=KERNEL_PACKAGES, default=DEFAULT_KERNEL)
    sub.add_argument("--daemons", action="store_true", help="also start rdmawatch on every node")
    command("down", down, "end a lab from another terminal")
    command("list", show, "show the running labs, with their daemons and faults")
    sub = command("exec", execute, "run a command as root in a node; a single word is a shell script")
    sub.add_argument("node")
    sub.add_argument("words", nargs=argparse.REMAINDER, metavar="COMMAND")
    sub = command("fault", fault, "switch a fault on", describe_faults())
    sub.add_argument("kind", choices=KINDS, metavar="FAULT")
    sub.add_argument("nodes", nargs="*", metavar="NODE",
                     help="on the switch: none for every link, one for its links, more for those among them")
    sub.add_argument("--rail", type=int, help="0 or 1 (default: every rail)")
    sub.add_argument("--amount", type=int)
    sub = command("heal", heal, "switch faults off: all, or those named")
    sub.add_argument("kind", nargs="?", choices=KINDS, metavar="FAULT")
    sub.add_argument("nodes", nargs="*", metavar="NODE")
    sub = command("daemon", daemon, "control rdmawatch on some nodes (default: all)")
    sub.add_argument("action",
                     choices=("start", "stop", "restart", "kill", "suspend", "resume", "reload", "log"))
    sub.add_argument("nodes", nargs="*", metavar="NODE")
    return root


def main() -> int:
    arguments = parser().parse_args()
    code: int = arguments.run(arguments)
    return code


if __name__ == "__main__":
    run_program(main)
